#!/bin/sh
# Makes the workbooks here with LibreOffice, which stores the CSV's dates,
# times, percentages, amounts and booleans as formatted numbers.
set -e
cd "$(dirname "$0")"
soffice --headless --infilter='CSV:44,34,76,1,,1033,false,true' --convert-to xlsx orders.csv
