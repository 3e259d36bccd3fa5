name: companies
description: Company records, one JSON object each.
match: ["companies/{registry}/*"]
fields:
  - {name: number, type: string, from: company_number, required: true, pattern: "[A-Z0-9]{8}"}
  - {name: name, type: string, trim: true, required: true, max_length: 160}
  - {name: status, type: string, case: lower, enum: [active, dormant, dissolved], default: active}
  - {name: incorporated_on, type: date, from: incorporation.date, min: 1800-01-01}
  - {name: share_capital, type: "decimal(20,2)", from: incorporation.capital, min: 0}
  - name: address
    description: The registered office.
    type: struct
    fields:
      - {name: street, type: string}
      - {name: city, type: string, required: true}
      - {name: country, type: string, case: upper, pattern: "[A-Z]{2}"}
  - name: officers
    type: list<struct>
    fields:
      - {name: name, type: string, required: true}
      - {name: role, type: string, enum: [director, secretary]}
      - {name: appointed_on, type: date, on_fail: nullify}
  - {name: industry_codes, type: list<int32>, max_length: 4, min: 1000, max: 99999}
  - {name: identifiers, type: "map<string,string>", description: "Other registers' numbers, by scheme."}
  - {name: registry, type: string, expr: _path.registry}
  - {name: officer_count, type: int32, expr: "coalesce(size(officers), 0)"}
where:
  - status <> 'dissolved'
rules:
  - name: has_an_officer
    check: officer_count > 0
    on_fail: warn
checks:
  - {unique: [number], on_fail: drop}
