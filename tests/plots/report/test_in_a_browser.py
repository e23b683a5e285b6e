import json
import os
import re
import shutil
from dataclasses import replace

import polars as pl
import pytest
from selenium import webdriver
from selenium.webdriver import Keys
from workflow.sample_tables import customers

import separatrix as sx

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage"
)
COLUMN, LABEL, STRANGER = "<img src=x onerror=alert(1)>", "</script><b>Yes", "<i>maybe</i>"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        (pytest.fail if os.environ.get("SEPARATRIX_REQUIRE_BROWSER") else pytest.skip)("Chromium is missing")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in [*FLAGS.split(), f"--user-data-dir={tmp_path_factory.mktemp('profile')}"]:
        options.add_argument(flag)
    if is_root:
        options.add_argument("--no-sandbox")
    # Given a driver's path, Selenium downloads nothing.
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as opened:
        yield opened


def shown(browser, *ids):
    return browser.execute_script("return arguments[0].map(id => document.getElementById(id).innerText)", ids)


def assert_counts(browser, figures):
    order = -1 if figures["per_class"][1]["label"] == figures["positive"] else 1
    expected = [str(count) for row in figures["confusion_matrix"][::order] for count in row[::order]]
    assert shown(browser, "found", "missed", "false_alarms", "cleared") == expected
    rates = [figures[key] for key in ("error", "precision", "recall")]
    assert shown(browser, "error", "precision", "recall") == ["-" if r is None else f"{r:.1%}" for r in rates]
    assert float(*shown(browser, "mean_cost")) == pytest.approx(figures["mean_cost"], rel=6e-4)


@pytest.mark.filterwarnings("ignore::separatrix.DataWarning")
def test_the_slider_counts_as_the_library_does_and_markup_stays_text(browser, run, tmp_path):
    table = customers(300).rename({"price": COLUMN}).with_columns(pl.col("churn").replace("Yes", LABEL))
    test = table[200:].with_columns(table["churn"][200:].scatter([3, 4], STRANGER))
    table[:200].write_csv("train.csv")
    test.write_csv("test.csv")
    _, out, _ = run(
        "train train.csv --target churn --cost 4 -o m.sx --report t.html --json --positive", LABEL
    )
    browser.get((tmp_path / "t.html").as_uri())
    assert_counts(browser, json.loads(out))

    _, out, _ = run("evaluate m.sx test.csv --report e.html --json")
    browser.get((tmp_path / "e.html").as_uri())
    assert_counts(browser, json.loads(out))
    model, slider, rules = sx.load("m.sx"), browser.find_element("id", "threshold"), set()
    for keys, cost in [(Keys.RIGHT * 9, 4), (Keys.HOME, 4), (Keys.PAGE_UP * 3, 2.5), (Keys.END, 7)]:
        slider.send_keys(keys)
        browser.find_element("id", "cost").clear()
        browser.find_element("id", "cost").send_keys(str(cost))
        rules.add(threshold := float(re.search(r"score of (\S+)", *shown(browser, "rule"))[1]))
        moved = replace(model, output=replace(model.output, threshold=threshold, cost=cost))
        assert_counts(browser, moved.evaluate(test).to_dict())
    assert len(rules) == 4
    browser.find_element("id", "restore").click()
    assert_counts(browser, json.loads(out))

    text = browser.find_element("tag name", "body").text
    assert all(markup in text for markup in (COLUMN, LABEL, STRANGER))
    assert browser.find_elements("css selector", "img, b, i") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert browser.get_log("browser") == []  # It would tell of anything that the page's policy blocked.

    phone = {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 360
