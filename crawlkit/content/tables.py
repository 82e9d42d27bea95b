"""Making a page's tables fit for Markdown, in which a table is a full grid and a cell is one line."""

from copy import deepcopy

from turbohtml import Element

_PARTS = "caption,thead,tbody,tfoot,tr,th,td"
_BLOCKS_OF_A_PAGE = "h1,h2,h3,h4,h5,h6,p + p,ul"
_WIDEST = 100  # columns
_LONGEST_COPIED_CELL = 200  # characters


def prepare_table(table: Element) -> None:
    """Fill a table's grid. One that lays a page out, or that has code, becomes a block for each cell."""
    is_layout = table.attr("role") == "presentation" or (not table.find("th") and table.select_one(_BLOCKS_OF_A_PAGE))
    if is_layout or table.select_one("table,pre") is not None or not _fill_grid(table):
        _dissolve(table)


def _dissolve(table: Element) -> None:
    """Make each cell a block. A table inside it stays."""
    parts = [part for part in table.select(_PARTS) if part.closest("table") == table]
    for part in (*parts, table):
        if part.tag == "td" and _numbers_lines(part):
            part.extract()
        else:
            part.wrap(Element("div"))
            part.unwrap()


def _numbers_lines(cell: Element) -> bool:
    """Tell whether a cell only holds the line numbers of the code in the next one."""
    if not cell.matches("td:first-child:has(+ td pre)"):
        return False
    return all(text.replace("\n", "").replace(" ", "").isdigit() for text in cell.stripped_strings)


def _fill_grid(table: Element) -> bool:
    """Give every row as many cells. A short cell is repeated in the rows that it spans. False: it is too wide."""
    rows = table.find_all("tr")
    cells = [row.select("td,th") for row in rows]
    if len(set(map(len, cells))) <= 1 and table.select_one("[colspan],[rowspan]") is None:
        return True
    grid: list[dict[int, Element]] = [{} for _ in rows]  # column -> cell
    for number, own_cells in enumerate(cells):
        column = 0
        for cell in own_cells:
            while column in grid[number]:
                column += 1
            width = _take_span(cell, "colspan")
            if column + width > _WIDEST:
                return False
            is_short = len(cell.text) <= _LONGEST_COPIED_CELL
            for row in grid[number : number + _take_span(cell, "rowspan")]:
                row.update({column + step: Element("td") for step in range(width)})
                if is_short and row is not grid[number]:
                    row[column] = deepcopy(cell)
            grid[number][column] = cell
    width = max((column + 1 for row in grid for column in row), default=0)
    for element, row in zip(rows, grid, strict=True):
        element.clear()
        element.extend([row[column] if column in row else Element("td") for column in range(width)])
    return True


def _take_span(cell: Element, name: str) -> int:
    """Remove a cell's `colspan` or `rowspan`, and return it."""
    span = (cell.attr(name) or "").strip()
    if name in cell.attrs:
        del cell.attrs[name]
    return max(int(span), 1) if span.isdecimal() and len(span) < 6 else 1
