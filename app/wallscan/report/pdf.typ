// The inspection report. pdf.py writes content.json and the pictures.
#let report = json("content.json")
#let muted = rgb("#566070")
#let rule = 0.5pt + rgb("#cfd4dc")

#set document(title: report.title)
#set text(font: ("Noto Sans", "Noto Sans CJK SC"), size: 9pt, fill: rgb("#14181f"))
#set page(
  paper: "a4",
  margin: (x: 18mm, top: 18mm, bottom: 20mm),
  footer: context text(7.5pt, muted)[
    #report.software, #report.date #h(1fr) Page #counter(page).display("1 of 1", both: true)
  ],
)
#set table(stroke: (x: none, y: rule), inset: (x: 4pt, y: 4.5pt))
#set table.cell(breakable: false)
#show table.cell.where(y: 0): set text(7.5pt, muted, weight: "bold")
#show heading.where(level: 1): set text(13pt)
#show heading.where(level: 2): set text(10pt)
#show heading: set block(above: 1.5em, below: 0.8em)

#let small(body) = text(7.5pt, muted, body)
// A long file name has no space to break at.
#let wrappable(name) = {
  show regex("[[:graph:]]{24,}"): run => run.text.clusters().chunks(4).map(chunk => box(chunk.join())).join()
  name
}
#let swatch(defect) = box(square(size: 7pt, fill: rgb(..report.colours.at(defect)), radius: 1.5pt)) + h(4pt)
#let named(defect) = swatch(defect) + upper(defect.first()) + defect.slice(1)
#let photo-count = report.photos.values().sum()

#text(20pt, weight: "bold", wrappable(report.title))

#text(muted)[#report.date #h(1em) #photo-count #if photo-count == 1 [photo] else [photos]]

= Summary

#grid(
  columns: (1fr,) * 4,
  gutter: 3mm,
  ..(
    (report.photos.defects, "with defects"),
    (report.photos.sound, "with none found"),
    (report.photos.undetermined, "undetermined"),
    (report.photos.failed, "not readable"),
  ).map(((count, caption)) => block(width: 100%, inset: 8pt, radius: 3pt, fill: rgb("#f1f3f6"))[
    #text(16pt, weight: "bold", str(count)) #h(3pt) #caption
  ]),
)
#if report.photos.undetermined > 0 [
  An undetermined photo is too dark, blown out or blurred. It says nothing about the wall: take it again.
]

== Quantities

#table(
  columns: (1fr, 18mm, 18mm, 2fr),
  align: (left, right, right, right),
  table.header[Defect][Photos][Findings][Total length or area],
  ..report.totals.map(total => (named(total.defect), total.photos, total.findings, total.size)).flatten(),
)
#small[A defect that shows in several photos is counted in each.]

== Photos, worst first

#table(
  columns: (1.1fr, 1.4fr, 1.2fr, 10mm),
  align: (left, left, left, right),
  table.header[Photo][Found][Ratings][Page],
  ..report.listed.map(row => (
    wrappable(row.name),
    row.verdict,
    row.ratings.join(linebreak()),
    if row.section != none { link(label(row.section), context counter(page).at(label(row.section)).first()) },
  )).flatten(),
)
#let unlisted = photo-count - report.photos.failed - report.listed.len()
#if unlisted > 0 { small[#unlisted more photos are counted above but not listed.] }

#if report.failures.len() > 0 [
  == Files that were not judged
  #table(columns: (1fr, 2fr), table.header[File][Why], ..report.failures.flatten().map(wrappable))
]

#block(breakable: false)[
  = Method and limits
  Defects were found by #report.software with #report.models.join(", ", last: " and ", default: "no model").
  - The findings are automatic. A model can miss a defect, or take a joint, a stain or a shadow for one.
  - Only the surface in the photos was seen. Depth, movement, cause and structural effect were not judged.
  - Crack widths come from the brightness across the crack; ± is an uncertainty meant to hold 9 times in 10. A filled
    or pale crack reads too narrow, and one with dirty or broken edges too wide.
  - Millimetres hold on a flat wall. Without the marker card they also need a photo taken square on.
  - Ratings are indicative, and their limits come from secondary sources. Where the uncertainty spans classes, each is
    named. Check a finding on site before a repair is ordered.

  #v(11mm)
  #grid(
    columns: (2fr, 2fr, 1fr),
    column-gutter: 6mm,
    inset: (top: 4pt),
    stroke: (top: 0.5pt + muted),
    small[Checked by], small[Signature], small[Date],
  )
]

#for section in report.sections {
  pagebreak()
  [#heading(wrappable(section.name)) #label(section.section)]
  [*#section.verdict.* #section.advice \ ]
  small[#section.file. #if section.reference != none [Reference: #wrappable(section.reference).] \ #section.scale]
  align(center, image(section.picture, width: calc.min(174, 125 * section.aspect) * 1mm, alt: section.verdict))
  if section.findings.len() == 0 { continue }

  [== Quantities and ratings]
  table(
    columns: (auto, auto, 1.2fr, 1fr),
    align: (left, right, left, left),
    table.header[Defect][Count][Quantity][Rating],
    ..section.quantities.map(row => (
      named(row.defect),
      row.count,
      [#row.quantity #if row.classes != "" [\ #small(row.classes)]],
      if row.rating == none { small[needs a scale] } else [
        *#row.rating.text* (#row.rating.scale) \ #small(row.rating.basis)
      ],
    )).flatten(),
  )

  [== Findings]
  table(
    columns: (auto, 1fr, auto, auto, 28mm, auto),
    table.header[No.][Size][Greatest width][Mean width][Rating][Id],
    ..section.findings.map(finding => (
      swatch(finding.defect) + finding.number,
      finding.size,
      ..if finding.widths == none { ("", "") } else { finding.widths },
      if finding.rating != none { finding.rating.text },
      text(6.5pt, muted, finding.id),
    )).flatten(),
  )
  if section.unlisted > 0 { small[#section.unlisted smaller findings are counted above; the CSV export lists them all.] }

  [== Close-ups]
  grid(
    columns: (1fr,) * 4,
    gutter: 3mm,
    ..section.close_ups.map(finding => block(breakable: false, {
      image(finding.picture, width: 100%, alt: finding.number)
      v(-0.5em)
      text(8pt)[*#finding.number* #if finding.widths == none { finding.size } else { finding.widths.first() }]
      linebreak()
      small[view #finding.view wide]
    })),
  )
}
