site_id BIGINT, kind STRING, town STRING, opened_on DATE
