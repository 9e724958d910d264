{% include "print.typ" %}

// The compact layout of a sheet: the functions above, less these. There is no room to work.
#let pages(paper: "a4", lang: "en", title: "", details: (), footer: "", numbered: none, body) = {
  set document(title: title)
  set text(font: "Libertinus Serif", size: 10pt, lang: lang)
  set par(leading: 0.55em)
  set page(paper: paper, margin: (x: 1.6cm, top: 1.3cm, bottom: 1.7cm), footer: context {
    set text(8pt, soft)
    query(<footer>).first().value
    h(1fr)
    numbered(str(counter(page).get().first()), str(counter(page).final().first()))
  })
  [#metadata(footer) <footer>]
  block(width: 100%, stroke: (bottom: 1pt), inset: (bottom: 6pt), below: 8pt, {
    block(below: 8pt, text(13pt, weight: "bold", title))
    details.map(((name, value)) => box(inset: (right: 3mm), {
      text(8pt, soft, name)
      linebreak()
      if value == "" { blank(3.8cm) } else { strong(wrapped(value, 60)) }
    })).join(" ")
  })
  body
}

#let title-block(level, body) = heading(level: level - 1, bookmarked: false, text(11pt, body))

#let paragraph(role, body) = if role == "body" { block(spacing: 8pt, sticky: true, par(body)) } else {
  block(width: 100%, fill: wash, inset: 5pt, breakable: false, spacing: 5pt, sticky: true, text(9pt, body))
}

// The pairs run across the page, in as many strips as they need.
#let figures(caption, head, cells, foot) = {
  let rows = cells.chunks(head.len())
  let widest = calc.max(..cells.map(cell => cell.clusters().len()))
  let most = calc.max(1, calc.floor(12.5cm / (5pt * widest + 10pt)))
  let strips = calc.ceil(rows.len() / most)
  for strip in rows.chunks(calc.ceil(rows.len() / strips)) {
    align(center, block(spacing: 6pt, breakable: false, sticky: strips == 1, table(
      columns: strip.len() + 1, align: (column, _) => horizon + if column == 0 { left } else { right },
      inset: (x: 5pt, y: 3.5pt), stroke: rule,
      ..head.enumerate().map(((at, name)) => (name, ..strip.map(row => row.at(at)))).flatten(),
    )))
  }
}

#let plot(svg, description) = box(image(bytes(svg), width: 6.6cm, alt: description))

// The table, and then the plots side by side.
#let beside(sticky: false, ..blocks) = block(width: 100%, spacing: 6pt, sticky: sticky, align(center, blocks.pos().join([ ])))

#let question(number, stage, prompt, units, options, answer, tabulates) = {
  let width = if options.len() > 0 { 1.2cm } else if stage in ("equation", "draw_line") { 5.6cm } else { 2.8cm }
  let asked = {
    prompt
    if options.len() > 0 { block(above: 5pt, enum(numbering: "A.", spacing: 4.5pt, ..options)) }
  }
  let line = if options.len() > 0 [#text(9pt, soft, answer) #blank(width)] else [#blank(width) #text(9pt, units)]
  if stage == "(written)" {
    return block(breakable: false, above: 11pt, grid(
      columns: (0.7cm, 1fr), strong(number + "."), prompt + block(above: 0.75cm, blank(100%)) * 3,
    ))
  }
  block(breakable: false, above: 11pt, grid(
    columns: (0.7cm, 1fr, if options.len() > 0 { auto } else { 5.6cm }), column-gutter: (0mm, 4mm),
    strong(number + "."), asked, align(left + bottom, line),
  ))
}

#let picture-question = picture-question.with(width: 5.4cm, indent: 0.7cm)
#let grid-question = grid-question.with(width: 9.5cm, indent: 0.7cm)
#let output = output.with(size: 7.5pt)
