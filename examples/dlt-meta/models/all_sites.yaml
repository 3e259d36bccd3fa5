# yaml-language-server: $schema=../generated/model.schema.json
# Imported from dlt-meta: flow 103 of onboarding.json.
name: all_sites
group: shop
stream:
  delta: {table: sites}
fields:
  - {name: site_id, type: int64}
  - {name: kind, type: string}
  - {name: town, type: string}
  - {name: opened_on, type: date}
checks:
  # In dlt-meta no share of bad records fails a load.
  - {max_rejected_percent: 100}
silver:
  table: all_sites
  format: delta
