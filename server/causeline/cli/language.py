"""The language of the system, for when none is asked for."""

import ctypes
import locale
import os
import sys

from causeline import Language
from causeline.explain.catalogue import phrase


def system_language(encoding: str) -> Language:
    """Return the system's language, or English if the output's encoding would turn it into escapes."""
    named = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    locale_name = next(filter(None, named), None)
    if not locale_name and sys.platform == "win32":
        locale_name = locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage())
    return printable_language(Language.of_locale(locale_name), encoding)


def printable_language(language: Language, encoding: str) -> Language:
    try:
        phrase("excerpt.cause", language).encode(encoding)
    except UnicodeEncodeError:
        return Language.ENGLISH
    return language
