// The layout of every PDF. Each kind of block is one function, and `pages` sets up the page.
#let soft = luma(90)
#let rule = 0.4pt + luma(170)
#let wash = luma(243)

// Room to work under a question, by its stage.
#let usual-room = 2cm
#let room = (
  mean_x: 1.3cm, mean_y: 1.3cm, sum_x: 1cm, sum_y: 1cm, equation: 1cm, r_squared: 1.3cm,
  r: 2.5cm, slope: 2.5cm, sse: 5cm, "(copied)": 0cm,
  df: 0.3cm, t_critical: 0.6cm, refit_r: 5cm, refit_slope: 5cm,
)
// More, for the first question that needs a table of squares and products.
#let table-room = 5.5cm

#let blank(width) = box(width: width, height: 12pt, stroke: (bottom: 0.6pt))

// Lets a line break inside a run of so many characters, such as a long e-mail address.
#let wrapped(words, most) = words.replace(
  regex("([!-~]{" + str(most) + "})([!-~])"), found => found.captures.join("\u{200b}"),
)

// `numbered` words a page's number and the count of pages. A detail with no value is to fill in.
#let pages(paper: "a4", lang: "en", title: "", details: (), footer: "", numbered: none, body) = {
  set document(title: title)
  set text(font: "Libertinus Serif", size: 11pt, lang: lang)
  set page(paper: paper, margin: (x: 2cm, top: 1.8cm, bottom: 2.2cm), footer: context {
    set text(9pt, soft)
    query(<footer>).first().value
    h(1fr)
    numbered(str(counter(page).get().first()), str(counter(page).final().first()))
  })
  // Looked up, and not set above: what is set must be the same for every student, or Typst cannot
  // reuse the layout of what their pages share.
  [#metadata(footer) <footer>]
  block(width: 100%, stroke: (bottom: 1pt), inset: (bottom: 8pt), {
    block(below: 12pt, text(16pt, weight: "bold", title))
    details.map(((name, value)) => box(inset: (right: 5mm), {
      text(9pt, soft, name)
      linebreak()
      if value == "" { blank(5.2cm) } else { strong(wrapped(value, 60)) }
    })).join(" ")
  })
  body
}

#let title-block(level, body) = heading(level: level - 1, bookmarked: false, text(13pt, body))

// A story stays on the page of its data, and an instruction on that of its first question.
#let paragraph(role, body) = if role == "body" { block(below: 1.1em, sticky: true, par(body)) } else {
  let edge = if role == "result" { (left: 2pt) }
  block(
    width: 100%, fill: wash, inset: 7pt, stroke: edge, breakable: false, spacing: 1.1em,
    sticky: role == "note", body,
  )
}

// A long table of pairs stands in bands of four columns, which are read downwards.
#let long-figures(caption, head, rows) = {
  let bands = calc.ceil(rows.len() / 100)
  let columns = rows.chunks(calc.ceil(rows.len() / (4 * bands)))
  let widest = calc.max(..rows.flatten().map(cell => cell.len()))
  set text(calc.min(9.5pt, 46pt / (0.55 * widest)))
  align(center, block(below: 4pt, sticky: true, text(9pt, soft, caption)))
  for band in columns.chunks(4) {
    block(spacing: 8pt, breakable: false, grid(columns: (1fr,) * 4, column-gutter: 5mm, align: top, ..band.map(part => table(
      columns: (1fr, 1fr), align: right + bottom, inset: (x: 3pt, y: 3pt),
      stroke: (_, row) => (top: if row == 1 { 0.8pt } else if row > 1 { rule }),
      table.header(..head.map(name => text(8pt, hyphenate: true, name))), ..part.flatten(),
    ))))
  }
}

#let figures(caption, head, cells, foot) = {
  if head.len() == 2 and cells.len() > 40 { return long-figures(caption, head, cells.chunks(2)) }
  // Long figures get smaller type, so that the columns never run into each other.
  let digits = cells.chunks(head.len()).map(row => row.sum().len())
  let widest = calc.max(..digits, foot.sum(default: "").len())
  set text(calc.min(10pt, (16.5cm - 14pt * head.len()) / (0.6 * widest)))
  align(center, block(spacing: 8pt, breakable: digits.len() > 20, {
    block(below: 4pt, sticky: true, text(9pt, soft, caption))
    table(
      columns: head.len(), align: right + bottom, inset: (x: 7pt, y: 4pt),
      stroke: (_, row) => (top: if row == 1 { 0.8pt } else if row > 1 { rule }),
      table.header(..head), ..cells,
      ..if foot.len() > 0 { (table.hline(stroke: 0.8pt), ..foot.map(strong)) },
    )
  }))
}

#let plot(svg, description) = align(center, image(bytes(svg), width: 8cm, alt: description))

// A program's output, in fixed-width type that is made smaller if its lines are long.
#let output(caption, lines, size: 8.5pt) = {
  let widest = calc.max(..lines.map(line => line.clusters().len()))
  align(center, block(breakable: false, spacing: 1em, {
    block(below: 4pt, text(9pt, soft, caption))
    block(stroke: rule, inset: 8pt, align(left, {
      set par(leading: 0.5em)
      show raw: set text(calc.min(size, 16cm / (0.61 * widest)))
      raw(lines.join("\n"))
    }))
  }))
}

// If `sticky`, they stay on the page of the question that follows.
#let beside(sticky: false, ..blocks) = for row in blocks.pos().chunks(2) {
  block(spacing: 1em, sticky: sticky, grid(columns: (1fr,) * row.len(), column-gutter: 5mm, align: if row.len() > 1 { horizon } else { top }, ..row))
}

#let writing-lines(count) = for _ in range(count) { block(above: 0.85cm, line(length: 100%, stroke: rule)) }

#let question(number, stage, prompt, units, options, answer, tabulates) = block(breakable: false, above: 14pt, grid(
  columns: (1cm, 1fr), strong(number + "."), if stage == "(written)" { prompt + writing-lines(5) } else {
    prompt
    if options.len() > 0 { enum(numbering: "A.", ..options) } else {
      v(room.at(stage, default: usual-room) + if tabulates { table-room } else { 0cm })
    }
    let width = if options.len() > 0 { 2cm } else if stage in ("equation", "draw_line") { 7cm } else { 4cm }
    align(right, [#text(soft, answer) #blank(width) #units])
  },
))

// A choice among plots, each of which is its SVG and its description.
#let picture-question(number, prompt, plots, answer, width: 6.2cm, indent: 1cm) = block(breakable: false, above: 14pt, grid(
  columns: (indent, 1fr), strong(number + "."), {
    prompt
    grid(columns: (1fr, 1fr), gutter: 2mm, ..plots.enumerate().map(((at, (svg, description))) => {
      block(below: 2pt, strong(numbering("A", at + 1)))
      image(bytes(svg), width: width, alt: description)
    }))
    align(right, [#text(soft, answer) #blank(2cm)])
  },
))

// A question that is answered on a blank grid.
#let grid-question(number, prompt, svg, description, width: 13cm, indent: 1cm) = block(breakable: false, above: 14pt, grid(
  columns: (indent, 1fr), strong(number + "."),
  prompt + align(center, image(bytes(svg), width: width, alt: description)),
))

#let working(title, chain, after) = block(
  breakable: false, spacing: 0pt, stroke: (top: rule), inset: (y: 7pt), grid(
    columns: (4.2cm, 1fr), column-gutter: 4mm, align: horizon, strong(title), {
      set par(leading: if chain.len() > 0 { 0.9em } else { 0.65em })
      show math.equation: set text(top-edge: "bounds", bottom-edge: "bounds")
      chain.map(box).join(" ")
      [ ]
      after
    },
  ),
)

// The key table. A large class's is made in parts, so `first-page` may be more than 1.
#let key-pages(paper: "a4", lang: "en", title: "", note: "", first-page: 1, numbered: none, body) = {
  set document(title: title)
  set text(font: "Libertinus Serif", size: 9pt, lang: lang)
  set page(paper: paper, flipped: true, margin: 1.5cm, footer: context {
    text(soft)[#title #h(1fr) #numbered(str(here().page() + first-page - 1))]
  })
  if first-page == 1 {
    block(text(15pt, weight: "bold", title))
    block(below: 12pt, note)
  }
  body
}

// Each cell is a pair: what it says, and the small print under that.
#let key-table(head, cells) = table(
  columns: (4.2cm, 2.1cm, ..(1fr,) * (head.len() - 2)), inset: 4pt,
  stroke: (_, row) => (top: if row == 1 { 0.8pt } else if row > 1 { rule }),
  table.header(..head.map(strong)),
  ..cells.map(((main, small)) => table.cell(breakable: false, {
    // A long exact form may break at its fraction bar.
    wrapped(main.replace(regex("[0-9√]{7,}/"), found => found.text + "\u{200b}"), 26)
    linebreak()
    text(7.5pt, soft, wrapped(small, 30))
  })),
)
