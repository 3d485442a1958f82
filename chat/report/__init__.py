"""The morning report: a page, a file, a workbook and a daily mail, all from the chat's own tools."""
