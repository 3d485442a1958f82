DATE_FORMAT = "j M Y"
DATETIME_FORMAT = "j M Y H:i"
TIME_FORMAT = "H:i"
# None with slashes: Django's own would take 03/09/2025 for 9 March, whatever the site's date order.
DATE_INPUT_FORMATS = ["%Y-%m-%d"]
