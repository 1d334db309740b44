# What `real-memory` scrapes from every page.
rules:
  - match: "*"
    fields:
      title: title
      description: { select: 'meta[name="description"]', attr: content }
      headings: { select: "h1, h2", all: true }
