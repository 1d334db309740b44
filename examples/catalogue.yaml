# yaml-language-server: $schema=../crawl.schema.json
# A shop's search API, asked by POST and paged by a cursor, with a row for each item. Set SITE, and then:
#   weft crawl --config examples/catalogue.yaml
#   weft export catalogue --format parquet --rows items --out catalogue.parquet
name: catalogue
seeds:
  - ${SITE}/api/categories

rules:
  - match: /api/categories
    fields:
      categories: { path: "$[*].slug", all: true }
    next: { header: Link }
    enqueue: { url: /api/search, json: { category: "{categories}" } }

  - match: /api/search
    fields:
      category: $.category
      cursor: $.cursor
      items:
        path: $.items
        all: true
        fields:
          id: $.id
          price: { path: $.price.amount, type: number }
    next: { url: /api/search, json: { category: "{category}", after: "{cursor}" } }
