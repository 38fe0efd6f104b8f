// The inspection report. pdf.py writes content.json and the pictures.
#import "style.typ": *
#import "wall_map.typ": wall-maps
#let report = json("content.json")
#let method = report.method
#let has-elements = report.elements.any(element => element.name != "")

#show: document-style.with(
  title: report.title,
  footer: wrappable((report.site, report.date, report.software).filter(part => part != "").join(" · ")),
)

#show regex("[\d,.]+ (mm²?|cm²|m²|m\b|px)"): box

#let counted(count, word) = [#count #word#if count != 1 [s]]
#let in-words(items, last: " and ") = items.join(", ", last: last)
#let swatch(defect) = box(square(size: 7pt, fill: rgb(..report.defects.at(defect).colour), radius: 1.5pt)) + h(4pt)
#let element-name(name) = if name == "" [Other photos] else { wrappable(name) }
#let ratings(photo) = photo.ratings.join(linebreak(), default: small[not rated])
#let mark(kind, name) = [#metadata(none)#label(kind + ":" + name)]
#let page-of(kind, name) = context for found in query(label(kind + ":" + name)) {
  link(found.location(), str(found.location().page()))
}
// A table without its column of elements, if there are none.
#let by-element(columns, names, rows, ..style) = {
  let kept(row) = if has-elements { row } else { row.slice(1) }
  table(columns: kept(columns), ..style, header(..kept(names)), ..rows.map(kept).flatten())
}

#let quantities(rows) = table(
  columns: (30mm, 1fr, 16mm, 26mm, 1.3fr),
  align: (left, left, right, right, left),
  inset: (x, _) => (y: 3pt, right: 4pt, left: if x == 4 { 16pt } else { 4pt }),
  header[Defect][Greatest width][Count][Length or area][Source],
  ..rows
    .enumerate()
    .map(((index, row)) => (
      if index == 0 or rows.at(index - 1).defect != row.defect {
        swatch(row.defect) + report.defects.at(row.defect).title
      },
      row.band,
      row.count,
      row.size,
      small(row.origins),
    ))
    .flatten(),
)

#let findings(defect) = {
  set text(8pt)
  block(sticky: defect.findings.len() > 0, above: 10pt)[
    #swatch(defect.defect)*#defect.count*#if defect.quantity != "" [: #defect.quantity]
    #if defect.rating != none [\ #defect.rating.scale: *#defect.rating.text* #if not defect.rated_by_row { small[(#defect.rating.basis)] }]
  ]
  if defect.findings.len() == 0 { return }
  set text(7.5pt)
  show table: set block(above: 4pt)
  table(
    columns: (7mm, auto, auto, 1fr),
    inset: (left: 2pt, right: 6pt, y: 2.5pt),
    ..if defect.findings.any(finding => finding.width != "") { (header[][Length][Greatest width][],) },
    ..for finding in defect.findings {
      ([*#finding.number*], finding.size, finding.width, if defect.findings.len() > 1 { finding.rating })
      if finding.remark != "" {
        (table.hline(stroke: none), [], table.cell(colspan: 3, inset: (top: 0pt), emph(wrappable(finding.remark))))
      }
    },
  )
  if defect.unlisted > 0 { block(above: 4pt, small[#defect.unlisted more are in the CSV.]) }
}

#let close-ups(photo) = block(above: 2mm, grid(
  columns: (1fr,) * 3,
  gutter: 1.5mm,
  ..photo.close_ups.map(close-up => {
    image(close-up.picture, width: 100%, alt: close-up.number)
    block(above: 3pt, text(6.5pt)[*#close-up.number* #text(muted)[view #close-up.view wide]])
  }),
))

// The picture beside its findings. The close-ups go under whichever is shorter.
#let photo-with-findings(photo) = context {
  let width = 85mm
  let picture = image(photo.picture, width: calc.min(width, 68mm * photo.aspect), alt: photo.summary)
  let words = {
    if photo.notes != "" { block(text(8pt, emph(wrappable(photo.notes)))) }
    photo.defects.map(findings).join()
    if photo.also_seen != () { block(text(8pt)[*Also seen:* #photo.also_seen.join("; ").]) }
    block(small(wrappable(photo.facts)))
  }
  let words-height = measure(words, width: width).height
  let sides = (picture, words)
  sides.at(if words-height > measure(picture).height { 0 } else { 1 }) += close-ups(photo)
  block(breakable: words-height > 130mm, above: 1.6em, {
    heading(level: 2)[
      #wrappable(photo.title) #h(2mm)
      #text(weight: "regular", small[#wrappable(photo.element) #h(2mm) #if photo.checked [checked]])
    ]
    mark("photo", photo.name)
    grid(columns: (width, width), gutter: 4mm, ..sides)
  })
}

#let photo-without-findings(photo) = block(breakable: false, {
  image(photo.picture, width: 100%, height: 24mm, fit: "contain", alt: photo.summary)
  block(above: 4pt, text(7pt)[
    *#wrappable(photo.title)* \ #photo.summary#if photo.checked [, checked]. #emph(wrappable(photo.remarks))
  ])
})

#let element-section(element) = {
  heading(if has-elements { element-name(element.name) } else [Photos])
  mark("element", element.name)
  if report.elements.len() > 1 {
    let statuses = element.statuses
    let left-out = statuses.undetermined + statuses.failed
    block(sticky: true)[
      #counted(statuses.values().sum(), "photo"): #statuses.defects with defects, #statuses.intact with none
      found#if left-out > 0 [, *#left-out not inspected*].
    ]
    if element.quantities.len() > 0 { block(breakable: false, quantities(element.quantities)) }
  }
  wall-maps(element, findings)
  element.with_findings.map(photo-with-findings).join()
  if element.listed.len() > 0 {
    table(
      columns: (1fr, 1.5fr, 1.2fr),
      header[Photo, not shown][Found][Ratings],
      ..element
        .listed
        .map(photo => (
          wrappable(photo.title) + mark("photo", photo.name),
          [#photo.summary#if photo.checked [, checked]. #emph(wrappable(photo.remarks))],
          ratings(photo),
        ))
        .flatten(),
    )
  }
  if element.unlisted > 0 { block(small[Photos with lesser defects, counted but not listed: #element.unlisted.]) }
  if element.without_findings.len() > 0 {
    block(above: 1.6em, grid(columns: (1fr,) * 5, gutter: 3mm, ..element.without_findings.map(photo-without-findings)))
  }
  if element.intact.len() > 0 {
    block(text(8pt)[
      *No defects found:* #element.intact.map(wrappable).join(", ")#if element.unnamed > 0 [ and #element.unnamed more].
    ])
  }
}

#text(20pt, weight: "bold", wrappable(report.title))

#grid(
  columns: (auto, 1fr) * 2,
  column-gutter: 4mm,
  row-gutter: 2.5mm,
  ..(
    ("Client", report.client),
    ("Site", report.site),
    ("Inspector", report.inspector),
    ("Date", report.date),
    ("Photos taken", report.taken),
  )
    .filter(((_, value)) => value != "")
    .map(((name, value)) => (text(muted, name), wrappable(value)))
    .flatten(),
)

#if report.conclusion != "" [
  = Conclusion
  #wrappable(report.conclusion)
]

= Summary of #counted(report.statuses.values().sum(), "photo")

#grid(
  columns: (1fr,) * 4,
  gutter: 3mm,
  ..(
    (report.statuses.defects, "with defects"),
    (report.statuses.intact, "with none found"),
    (report.statuses.undetermined, "undetermined"),
    (report.statuses.failed, "failed"),
  ).map(((count, caption)) => block(width: 100%, inset: 8pt, radius: 3pt, fill: shade)[
    #text(16pt, weight: "bold", str(count)) #h(3pt) #caption
  ]),
)

#if report.elements.len() > 1 {
  table(
    columns: (1fr, 14mm, 2.6fr, 10mm),
    align: (left, right, left, right),
    header[Element][Photos][Found][Page],
    ..report
      .elements
      .map(element => {
        let statuses = element.statuses
        let left-out = statuses.undetermined + statuses.failed
        let found = if element.found != "" [#element.found.] else if statuses.intact > 0 [No defects found.]
        (
          element-name(element.name),
          str(statuses.values().sum()),
          [
            #found #for (words, photos) in element.also_seen [Also #words in #counted(photos, "photo"). ]
            #if left-out > 0 [*#counted(left-out, "photo") not inspected.*]
          ],
          page-of("element", element.name),
        )
      })
      .flatten(),
  )
}

#if report.statuses.defects > 1 [
  == Most serious photos
  #by-element(
    (1fr, 1fr, 1.8fr, 1.6fr, 10mm),
    ([Element], [Photo], [Found], [Ratings], align(right)[Page]),
    report.most_serious.map(photo => (
      element-name(photo.element),
      wrappable(photo.title),
      photo.summary,
      ratings(photo),
      align(right, page-of("photo", photo.name)),
    )),
  )
]

#if report.quantities.len() > 0 [
  == Quantities
  #quantities(report.quantities)
  #small[
    A crack is counted whole, by its greatest width.
    #if report.elements.any(element => element.maps.len() > 0) [
      A defect counts once where its photos are on one wall map, and otherwise in each.
    ] else [No photos were found to overlap; a defect that shows in several is counted in each.]
    #if report.not_aligned > 0 [
      Photos that came without their pixels, and so could not be checked for overlaps: #report.not_aligned.
    ]
  ]
]

#if report.left_out.len() > 0 [
  == Not inspected
  #block(sticky: true)[These photos say nothing about the wall.]
  #set table.cell(breakable: true)
  #by-element(
    (1fr, 1.6fr, 3.2fr),
    ([Element], [Photos], [Why]),
    report.left_out.map(row => (element-name(row.element), row.names.map(wrappable).join(", "), wrappable(row.reason))),
  )
]

= Method and limits

#set list(spacing: 0.9em)
#if method.models.len() > 0 [
  - The photos were searched by #in-words(method.models) for #in-words(method.sought, last: ", and ").
    A model can miss a defect, or take a joint, a stain or a shadow for one.
]
- #if method.origins != "" [Findings: #method.origins.]
  #if method.checked == 0 [No photo is marked as checked by a person.] else [
    A person checked #counted(method.checked, "photo").
  ]
  #if method.rejected > 0 [Findings rejected in review, and not counted: #method.rejected.]
  #if method.excluded > 0 [Areas excluded from the inspection: #method.excluded.]
- *Not looked for:* #(method.not_sought + (
    "damp and leaks", "hollow or delaminated areas", "honeycombing", "worn mortar and joints", "bulging or leaning",
    "anything behind the surface",
  )).join("; "). Depth, movement, cause and structural effect were not judged.
- Crack widths come from the brightness across the crack; ± is an uncertainty meant to hold 9 times in 10. A filled
  or pale crack reads too narrow, and one with dirty or broken edges too wide.
- Millimetres hold on a flat wall. Without the marker card they also need a photo taken square on.
  #if method.unscaled > 0 [Photos with no scale, whose findings are counted but not measured: #method.unscaled.]
#if method.rating_scales.len() > 0 [
  - Ratings (#method.rating_scales.join("; ")) are indicative, and their limits come from secondary sources. Where the
    uncertainty spans classes, each is named. Check a finding on site before a repair is ordered.
    #small(method.rating_keys.map(key => linebreak() + key).join(default: []))
]

#block(breakable: false, inset: (top: 11mm), grid(
  columns: (2fr, 2fr, 1fr),
  column-gutter: 6mm,
  inset: (top: 4pt),
  stroke: (top: 0.5pt + muted),
  small[Inspector#if report.inspector != "" [: #wrappable(report.inspector)]], small[Signature], small[Date],
))

#report.elements.map(element-section).join()
