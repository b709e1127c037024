def test_health_needs_no_account_and_pages_carry_a_strict_policy(client, db):
    reply = client.get("/healthz")
    assert reply.status_code == 200
    assert "default-src 'self'" in reply["Content-Security-Policy"]
    assert "unsafe" not in reply["Content-Security-Policy"]
