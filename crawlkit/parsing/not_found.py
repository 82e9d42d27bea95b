"""Whether a page says that it was not found. That only raises the question: the site's answer to a probe settles it."""

import re

from crawlkit.parsing.document import Document
from crawlkit.parsing.html.trees import Tree

_LONGEST_MESSAGE = 300
_WORDS_OF_A_SHORT_PAGE = 150

# A phrase counts at the end of a clause, so that an article on "404 Not Found errors" does not.
_AT_THE_END = (
    r"not found(?: (?:here|on this \w+|error|page))?|(?:nothing|no \w+(?: was)?) found|nothing(?: to see)? here",
    r"(?:not|n't|cannot) be (?:found|located)|(?:not|n't|no longer) exists?|no longer available|page (?:is )?missing",
    r"(?:page|product|article|content) (?:is )?(?:not available|unavailable)",
    r"nicht gefunden(?: werden)?|nichts gefunden|existiert nicht(?: mehr)?",  # German
    r"introuvable|non trouvée?|n'existe (?:pas|plus)|pas été trouvée?",  # French
    r"n[oã]o? (?:foi )?encontrad[ao]|n[oã]o? existe|non trovat[ao]|non esiste",  # Spanish, Portuguese, Italian
    r"niet gevonden|bestaat niet(?: meer)?|hittades inte|inte hittas|ikke funn?d?et",  # Dutch, Swedish, Danish
    r"ei löy\w+|nem található|bulunamadı|nu a fost găsită|δεν βρέθηκε",  # Finnish, Hungarian, Turkish, Romanian, Greek
    r"nie istnieje|nenalezena|nebyla nalezena|не найден[аоы]?|не знайден[аоі]",  # Polish, Czech, Russian, Ukrainian
    r"tidak ditemukan|غير موجودة?|לא נמצא",  # Indonesian, Arabic, Hebrew
)
_ANYWHERE = (
    r"(?:can't|cannot|couldn't|could not|didn't|unable to)(?: seem to)? find (?:that|this|the page|what you)",
    r"no such page",
    r"no se (?:ha encontrado|encontró|encuentra)|nie znaleziono|không tìm thấy",  # Spanish, Polish, Vietnamese
    r"見つかりません|存在しません|找不到|未找到|不存在|찾을 수 없",  # Japanese, Chinese, Korean
)
_CLAUSE_BREAK = r"[|:·•»–—.,!?()\[\]…]|-(?!\S)"
_THE_NUMBER = rf"(?:^|{_CLAUSE_BREAK}) ?(?:(?:http|err\w+|fehler|ошибка|oops) )*404(?: error)?"
_MESSAGE = re.compile(rf"(?:{'|'.join(_AT_THE_END)}|{_THE_NUMBER}) ?(?:$|[^\w\s])|{'|'.join(_ANYWHERE)}")


def is_not_found_message(text: str | None) -> bool:
    """Whether a title or a heading says that there is no such page."""
    words = (text or "")[:_LONGEST_MESSAGE].lower().replace("’", "'").split()
    return bool(_MESSAGE.search(" ".join(words)))


def says_not_found(document: Document, tree: Tree) -> bool:
    """Whether the title or the main heading says so, or on a short page any heading."""
    if is_not_found_message(document.title) or is_not_found_message(document.h1):
        return True
    return (document.words or 0) <= _WORDS_OF_A_SHORT_PAGE and has_not_found_heading(tree)


def has_not_found_heading(tree: Tree) -> bool:
    return any(is_not_found_message(heading.text) for heading in tree.select("h1, h2, h3"))
