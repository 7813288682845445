"""Small books in each format, for tests."""

import io
import zipfile

import openpyxl

CONTAINER = """<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container">
<rootfiles><rootfile full-path="book/content.opf"/></rootfiles></container>"""
PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d49484452000000010000000108000000003a7e9b55"
    "0000000a49444154789c636000000002000148afa4710000000049454e44ae426082"
)
WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
SHEET = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def page(body):
    return f'<?xml version="1.0"?><html><head><title/><script/></head><body>{body}</body></html>'


def epub_files(documents, contents="", ncx="", guide="", language="en-US"):
    """`contents` is the list of an EPUB 3's navigation page, and `ncx` the points of EPUB 2's."""
    items = [
        f'<item id="d{n}" href="{name.replace(" ", "%20")}" media-type="application/xhtml+xml"/>'
        for n, name in enumerate(documents)
    ]
    spine = "".join(f'<itemref idref="d{n}"/>' for n in range(len(documents)))
    package = f"""<package xmlns="http://www.idpf.org/2007/opf">
    <metadata xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>The Ferry</dc:title>
    <dc:creator>A. Writer</dc:creator><dc:language>{language}</dc:language>
    <meta name="cover" content="art"/></metadata><manifest>{"".join(items)}
    <item id="nav" href="nav.xhtml" properties="nav"/><item id="art" href="art.png"/>
    <item id="ncx" href="toc.ncx" media-type="application/x-dtbncx+xml"/></manifest>
    <spine>{spine}</spine><guide>{guide}</guide></package>"""
    return {
        "META-INF/container.xml": CONTAINER,
        "book/content.opf": package,
        "book/art.png": PNG,
        "book/nav.xhtml": page(f'<nav epub:type="toc"><ol>{contents}</ol></nav>'),
        "book/toc.ncx": f"<ncx><navMap>{ncx}</navMap></ncx>",
        **{f"book/{name}": page(body) for name, body in documents.items()},
    }


def epub(documents, **parts):
    return zipped(epub_files(documents, **parts))


def docx(body, footnotes="", styles=""):
    return zipped(
        {
            "word/document.xml": f'<document xmlns="{WORD}" xmlns:w="{WORD}"><body>{body}</body>'
            "</document>",
            "word/footnotes.xml": f'<footnotes xmlns="{WORD}" xmlns:w="{WORD}">{footnotes}'
            "</footnotes>",
            "word/styles.xml": f'<styles xmlns="{WORD}" xmlns:w="{WORD}">{styles}</styles>',
        }
    )


def workbook_of(rows, string=""):
    """A sheet headed "text" with the XML of these rows, and one shared string."""
    book = openpyxl.Workbook()
    book.active.append(["text"])
    book.save(data := io.BytesIO())
    archive = zipfile.ZipFile(data)
    files = {name: archive.read(name).decode() for name in archive.namelist()}
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    listed = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{kind}"/></Types>'
    files["[Content_Types].xml"] = files["[Content_Types].xml"].replace("</Types>", listed)
    header = '<row><c t="inlineStr"><is><t>text</t></is></c></row>'
    sheet = f'<worksheet xmlns="{SHEET}"><sheetData>{header}{rows}</sheetData></worksheet>'
    strings = f'<sst xmlns="{SHEET}"><si><t>{string}</t></si></sst>'
    return zipped(files | {"xl/worksheets/sheet1.xml": sheet, "xl/sharedStrings.xml": strings})
