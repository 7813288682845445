"""Files that people are likely to try, and what each should be converted to."""

from takesmith.script.source import Source

_EBOOK = "convert it to EPUB, for example with Calibre. A book with DRM cannot be converted"
_PDF = "is a PDF, which keeps pages and not paragraphs; convert it to DOCX or EPUB, and check that"
_DOCUMENT = "is in a word processor's own format; save it as DOCX, with no password"
_SPREADSHEET = "is in a spreadsheet's own format; save it as xlsx or CSV, with no password"
_ADVICE = {
    ".pdf": _PDF,
    ".mobi .azw .azw3 .kfx .fb2 .lit .djvu .ibooks": f"is another kind of e-book; {_EBOOK}",
    ".acsm": "is a ticket for a book with DRM; get the book as an EPUB without DRM",
    ".doc .odt .rtf .pages .wpd .scriv": _DOCUMENT,
    ".xls .xlsb .ods .numbers": _SPREADSHEET,
    ".zip .rar .7z .gz .tar": "is an archive; unpack it, and give the folder or a file in it",
    ".sup .idx .sub .sbv .ttml .dfxp .scc .stl .smi": "holds subtitles; convert it to SRT",
    ".avi .ts .m2ts .mpg .wmv .flv": "is a video; extract its subtitles as SRT",
    ".mo .locres .translation": "is a compiled string table; give the .po or CSV that it came from",
    ".xliff .xlf .asset .uasset": "is a string table; export it as CSV or .po",
    ".fdx .celtx": "is a screenplay; export it as Fountain",
    ".rpy": "is Ren'Py source; choose Extract Dialogue in its launcher, and give dialogue.tab",
    ".yarn": "is Yarn source; export the project's strings as CSV",
}
_SIGNATURES = {
    b"%PDF-": _PDF,
    b"{\\rtf": _DOCUMENT,
    b"\xd0\xcf\x11\xe0": "is an old Office file, or has a password; save it as DOCX or xlsx",
}


def refuse_by_name(source: Source) -> None:
    for suffixes, advice in _ADVICE.items():
        if source.path.suffix.lower() in suffixes.split():
            raise source.refusal(advice)


def refuse_by_content(source: Source) -> None:
    for signature, advice in _SIGNATURES.items():
        if source.data.startswith(signature):
            raise source.refusal(advice)
