"""A real Firefox, driven by geckodriver."""

import pytest

from tests.support import program


@pytest.fixture(scope="module")
def firefox():
    from selenium import webdriver

    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr")
    options.add_argument("-headless")
    # With the driver's path given, Selenium fetches nothing and reports nothing.
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
        yield driver
