def test_a_real_site_serves_a_styled_accessible_page(site, page, accessible):
    site.sign_in(page, "newcomer@example.org")
    assert page.goto(site.url).ok
    assert page.url == f"{site.url}/"
    assert page.evaluate("document.styleSheets[0].cssRules.length") > 0
    accessible(page)
