import shapely
from wallscan.bridging import bridges

PIECES = [shapely.LineString([(left, 0), (left + 10, 0)]) for left in (0, 13, 28, 100)]


def test_pieces_are_tied_by_the_fewest_and_shortest_lines_within_reach():
    assert [sorted(line[:, 0]) for line in bridges(PIECES, 30)] == [[10, 13], [23, 28]]
    assert len(bridges(PIECES, 100)) == 3 and bridges(PIECES, 1).shape == (0, 2, 2)


def test_a_bridge_leaves_only_from_the_given_starts():
    starts = [shapely.Point(piece.coords[0]) for piece in PIECES[1:3]]
    assert bridges(PIECES[1:3], 30, starts).tolist() == [[[28, 0], [23, 0]]]
