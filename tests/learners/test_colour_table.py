import numpy as np
import pytest
from wallscan.features.colour import look_up
from wallscan.learners.colour_table import METHODS, fit_colour_table

from tests.reference.colour import CLASSIFIERS


def pixels(count, seed):
    random = np.random.default_rng(seed)
    deposit = np.arange(count) % 2 == 1
    colours = np.where(deposit[:, None], (200, 200, 195), (150, 140, 130)) + random.normal(0, 7, (count, 3))
    return (colours + random.normal(0, 18, (count, 1))).clip(0, 255).astype(np.uint8), deposit


@pytest.mark.parametrize("method", METHODS)
def test_the_table_agrees_with_the_classifier_on_97_pixels_in_100(method):
    marked, deposit = pixels(600, 0)
    photo = pixels(4000, 1)[0]

    table = fit_colour_table(method, marked, deposit, photo=photo)

    assert np.mean((look_up(table, photo) > 127) == CLASSIFIERS[method](marked, deposit)(photo)) >= 0.97


def test_a_photos_own_table_holds_what_the_full_one_does():
    photo = pixels(500, 1)[0]

    own, full = (fit_colour_table("rgb-max-likelihood", *pixels(200, 0), photo=each) for each in (photo, None))

    np.testing.assert_array_equal(look_up(own, photo), look_up(full, photo))


def test_maximum_likelihood_leaves_a_colour_of_neither_class_unclassified():
    sky, salt = photo = np.uint8([(120, 200, 255), (200, 200, 195)])

    table = fit_colour_table("rgb-max-likelihood", *pixels(600, 0), photo=photo)

    assert look_up(table, sky) == 0
    assert look_up(table, salt) > 200


@pytest.mark.parametrize("method", METHODS)
def test_two_flat_greys_are_enough_to_fit(method):
    greys = np.repeat(np.uint8([[90] * 3, [222] * 3]), 30, axis=0)

    table = fit_colour_table(method, greys, greys[:, 0] > 128, photo=greys)

    assert (look_up(table, greys[[0, -1]]) > 127).tolist() == [False, True]
