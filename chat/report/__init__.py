"""The daily, weekly and monthly reports: a page, a file, a workbook and a mail, all from the chat's own tools."""
