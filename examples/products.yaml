# yaml-language-server: $schema=../crawl.schema.json
# A shop's listing as a spreadsheet, with a row for each product. Set SITE, and then:
#   weft crawl --config examples/products.yaml
#   weft export products --format csv --include '/product/*' --out products.csv
name: products
seeds:
  - ${SITE}/products

rules:
  - match: /products
    next: a[rel=next]
    follow: .product h2 a

  - match: /product/:sku
    fields:
      name: h1
      price: { select: .price, pattern: '[\d.,]+' }
      image: { select: img.photo, attr: src, absolute: true }
      tags: { select: .tags li, all: true }
