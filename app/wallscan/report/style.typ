// What every report shares: the page, the type and the tables.
// The first that is installed. The last comes with Typst, which takes any other script from any font that has it.
#let families = ("Noto Sans", "Arial", "Liberation Sans", "DejaVu Sans", "Libertinus Serif")
#let muted = rgb("#566070")
#let shade = rgb("#f1f3f6")
#let rule = 0.5pt + rgb("#cfd4dc")

#let small(body) = text(7.5pt, muted, body)

// A long file name has no space to break at.
#let wrappable(name) = {
  show regex("[[:graph:]]{24,}"): run => run.text.clusters().chunks(4).map(chunk => box(chunk.join())).join()
  name
}

#let document-style(title: "", footer: [], body) = {
  set document(title: title)
  set text(font: families, size: 9pt, fill: rgb("#14181f"))
  set page(
    paper: "a4",
    margin: (x: 18mm, top: 16mm, bottom: 20mm),
    footer: context small(grid(
      columns: (1fr, auto),
      gutter: 6mm,
      footer, [Page #counter(page).display("1 of 1", both: true)],
    )),
  )
  set table(stroke: (x: none, y: rule), inset: (x: 4pt, y: 4pt))
  set table.cell(breakable: false)
  show heading.where(level: 1): set text(13pt)
  show heading.where(level: 2): set text(10pt)
  show heading: set block(above: 1.5em, below: 0.8em)
  if sys.inputs.notice != "" { block(width: 100%, fill: shade, inset: 6pt, strong(sys.inputs.notice)) }
  body
}

#let header(..names) = table.header(..names.pos().map(name => text(7.5pt, muted, weight: "bold", name)))
