// The marker card. Places are millimetres from the centre of the page.
#let sheet = json("content.json")
#set document(title: "wallscan marker card")
#set page(paper: sheet.paper, margin: 0mm)
#import "style.typ": families
#set text(font: families, size: 8.5pt)

#let at(x, y, body) = place(center + horizon, dx: x * 1mm, dy: y * 1mm, body)

#let square-marker(white-cells) = box(width: sheet.side * 1mm, height: sheet.side * 1mm, fill: black, {
  let cell = sheet.side / 6 * 1mm
  // One path for all the cells, so that no seam shows between them.
  place(top + left, curve(fill: white, stroke: none, ..white-cells.map(((row, column)) => (
    curve.move((column * cell, row * cell)),
    ..((1, 0), (1, 1), (0, 1)).map(((right, down)) => curve.line(((column + right) * cell, (row + down) * cell))),
    curve.close(mode: "straight"),
  )).flatten()))
})

#for marker in sheet.markers { at(..marker.centre, square-marker(marker.white_cells)) }

#at(0, 0, rect(
  width: sheet.card.at(0) * 1mm,
  height: sheet.card.at(1) * 1mm,
  stroke: (paint: luma(130), thickness: 0.4pt, dash: "dashed"),
))

#for mark in range(101) {
  let long = if calc.rem(mark, 10) == 0 { 5 } else if calc.rem(mark, 5) == 0 { 3.6 } else { 2.2 }
  at(mark - 50, long / 2 - 4.5, rect(width: 0.15mm, height: long * 1mm, fill: black))
  if long == 5 { at(mark - 50, 3, text(7pt, str(mark))) }
}
#at(57, 3, text(7pt)[mm])

#at(0, -30, box(width: 54mm)[
  #text(17pt, weight: "bold")[wallscan] \
  #text(10pt)[marker card]
])
#at(0, 28.5, box(width: 54mm)[
  *The ruler must measure 100 mm.* \
  Keep the card flat on the wall, beside the defect, with all four squares in the photo.
])

#at(-24, -81, box(width: 100mm, align(left)[
  #text(12pt, weight: "bold")[Before you use it]
  + Print at 100% ("actual size"), on matt paper.
  + Check the ruler against a real one.
  + Cut along the dashed line and glue the card to something stiff, or use the whole sheet as it is.
]))
#at(24, 81, box(width: 100mm, align(left)[
  #text(12pt, weight: "bold")[In the photo]
  - Stand within 40° of square to the wall.
  - The card must span at least a tenth of the photo.
  - The wall under the paper is not inspected. The two squares outside the dashed line tell wallscan that the whole
    sheet is there.
]))
