// What changed between two visits. comparison.py writes content.json and the pictures.
#import "style.typ": *
#let report = json("content.json")

#show: document-style.with(
  title: report.title,
  footer: wrappable((report.site, report.date, report.software).filter(part => part != "").join(" · ")),
)
#show regex("[\d,.]+ (mm²?|cm²|m²|m\b|px²?)"): box

#text(20pt, weight: "bold", wrappable(report.title))

#let facts = (Client: report.client, Site: report.site, Inspector: report.inspector, Date: report.date)
#for (name, value) in facts { if value != "" [#small(name) #wrappable(value) #h(1.5em)] }

#if report.conclusion != "" [
  = Conclusion
  #wrappable(report.conclusion)
]

#if report.pairs.len() + report.left_out.len() > 1 [
  = Summary
  #grid(
    columns: (1fr,) * 4,
    gutter: 3mm,
    ..(
      (report.verdicts.grown, "grown"),
      (report.verdicts.unchanged, "unchanged"),
      (report.verdicts.cannot_tell, "cannot tell"),
      (report.left_out.len(), "not compared"),
    ).map(((count, caption)) => block(width: 100%, inset: 8pt, radius: 3pt, fill: shade)[
      #text(16pt, weight: "bold", str(count)) #h(3pt) #caption
    ]),
  )
  #table(
    columns: (1fr, 1fr, 1.8fr),
    header[Earlier photo][Later photo][Result],
    ..report.pairs.map(pair => (..pair.names.map(wrappable), pair.summary)).flatten(),
  )
]

#if report.left_out.len() > 0 [
  == Photos that were not compared
  #table(columns: (1fr, 1.8fr), header[Photo][Why], ..report.left_out.flatten().map(wrappable))
]

#for pair in report.pairs.filter(pair => "pictures" in pair) {
  block(breakable: false, above: 2em)[
    == #pair.summary
    #grid(
      columns: (1fr, 1fr),
      column-gutter: 3mm,
      row-gutter: 1.5mm,
      ..pair.pictures.map(picture => layout(size => {
        let whole = image(picture, width: size.width, alt: pair.summary)
        if measure(whole).height > 85mm { image(picture, height: 85mm, alt: pair.summary) } else { whole }
      })),
      ..("Earlier", "Later").zip(pair.names).map(((visit, name)) => small[#visit: #wrappable(name)]),
    )
  ]
  if pair.changes.len() > 0 {
    table(columns: (auto, auto, 1fr), header[Defect][Earlier → later][Change], ..pair.changes.flatten())
    small(pair.scale)
  }
  if pair.unlisted > 0 { small[ Changes that only the JSON lists: #pair.unlisted.] }
  grid(
    columns: (1fr, 1fr),
    gutter: 3mm,
    ..pair.close_ups.map(close-up => block(breakable: false, grid(
      columns: (1fr, 1fr),
      gutter: 1mm,
      ..close-up.pictures.map(picture => image(picture, width: 100%, alt: close-up.numbers)),
      grid.cell(colspan: 2, small[#close-up.numbers: the same place, earlier and later]),
    ))),
  )
}

#block(breakable: false)[
  = Method and limits
  - The photos were aligned on the wall's texture, and only what both show was judged.
  - Widths were compared at the same points of the wall, with blur and contrast matched. ± is meant to hold 9 times in 10.
  - Something is new or larger only where the earlier photo shows that place well, and shows sound wall.
  - A crack also opens and closes with temperature and moisture, and light from another side changes its shadow.
    Confirm movement with a gauge on site.
]
