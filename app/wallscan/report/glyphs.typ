// Each character on a page of its own, so that typeset.py can tell which ones no font has.
#import "style.typ": families
#set text(font: families)
#json("content.json").map(character => page(width: 2em, height: 2em, margin: 0pt, character)).join()
