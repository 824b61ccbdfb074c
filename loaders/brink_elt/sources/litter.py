"""The hidden and temporary files and folders that operating systems and data tools leave behind."""

import re

# Spark and Hive hide a folder with an underscore. A file with one may be data, so only their
# known markers count. The rest are from macOS, Windows, Office, editors and network drives.
_FOLDER = re.compile(r"[._~]|(\$RECYCLE\.BIN|System Volume Information|@eaDir|#\w+|lost\+found)\Z")
_FILE = re.compile(
    r"[.~]|_(SUCCESS|(common_)?metadata|committed_|started_)|#.*#\Z|.*(~|_\$folder\$)\Z|Icon\r"
)


def is_litter(path: str, pattern: str | None) -> bool:
    """A folder that the source's `path_pattern` spells out is meant to be there."""
    *folders, name = path.split("/")
    spelled_out = (pattern or "").replace("\\", "")
    hidden = (folder for folder in folders if _FOLDER.match(folder))
    return bool(_FILE.match(name)) or any(f"{folder}/" not in spelled_out for folder in hidden)
