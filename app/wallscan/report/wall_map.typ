// An element's wall maps in the inspection report. `findings` sets the table of one defect.
#import "style.typ": *

#let wall-map(wall, findings) = {
  block(breakable: false, above: 1.6em, {
    heading(level: 2)[#wall.name]
    image(wall.picture, width: calc.min(174mm, 150mm * wall.aspect), alt: wall.summary)
  })
  block(text(8pt)[
    #wall.photos.len() overlapping photos#if wall.extent != "" [, about #wall.extent]#if wall.strips > 1 [, shown
    in #wall.strips strips]. Each finding counts once, from
    its best photo, and has a number of its own here. #wall.scale_note
  ])
  block(small(
    wall.photos.enumerate(start: 1).map(((number, name)) => [#if wall.framed [*#number*~]#wrappable(name)]).join(", "),
  ))
  if wall.defects.len() == 0 { block(text(8pt)[#wall.summary.]) }
  wall.defects.map(findings).join()
}

#let wall-maps(element, findings) = {
  element.maps.map(wall => wall-map(wall, findings)).join()
  if element.other_maps > 0 {
    block(text(8pt)[*Wall maps that are counted, but not shown:* #element.other_maps.])
  }
  if element.separate.len() > 0 {
    block(text(8pt)[
      *Aligned with no other photo, and counted apart:* #element.separate.map(wrappable).join(", ").
    ])
  }
}
