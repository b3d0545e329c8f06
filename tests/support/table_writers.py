"""Tables as other libraries write them, in memory."""

import io
import re
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def stale_workbook(rows, result=b"0", flag=b"1"):
    """As XlsxWriter saves formulas: with a stand-in for each result, and a flag to recalculate."""
    with zipfile.ZipFile(io.BytesIO(workbook(One=rows))) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    sheet, index = "xl/worksheets/sheet1.xml", "xl/workbook.xml"
    parts[sheet] = re.sub(rb"</f><v ?/?>(</v>)?", b"</f><v>%s</v>" % result, parts[sheet])
    parts[index] = parts[index].replace(b'fullCalcOnLoad="1"', b'fullCalcOnLoad="%s"' % flag)
    return archive(**parts)


def parquet(**columns):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file, row_group_size=2)
    return file.getvalue()


def archive(**files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as packed:
        for name, content in files.items():
            packed.writestr(name, content)
    return file.getvalue()


def open_document(rows):
    def tag(name, inside, attributes=""):
        return f"<{name} {attributes}>{inside}</{name}>"

    def cell(value):
        kind = 'string"' if isinstance(value, str) else f'float" office:value="{value}"'
        return tag("table:table-cell", tag("text:p", value), f'office:value-type="{kind}')

    body = "".join(tag("table:table-row", "".join(map(cell, row))) for row in rows)
    content = tag("office:spreadsheet", tag("table:table", body, 'table:name="One"'))
    files = {"META-INF/manifest.xml": "<manifest:manifest/>", "content.xml": content}
    return archive(mimetype="application/vnd.oasis.opendocument.spreadsheet", **files)
