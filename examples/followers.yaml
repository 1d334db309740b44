# yaml-language-server: $schema=../crawl.schema.json
# Who follows whom, on a site that shows it only after a login. Set SITE, SITE_USER and SITE_PASSWORD, and then:
#   weft crawl --config examples/followers.yaml
#   weft rank followers --graph fields
#   weft export followers --format edges
name: followers
seeds:
  - ${SITE}/u/${SITE_USER}/followers
  - ${SITE}/u/${SITE_USER}/following
maxDepth: 10000 # each member is one step, and a chain of members can be long

login:
  url: ${SITE}/login
  form: "#login"
  fields: { user: "${SITE_USER}", password: "${SITE_PASSWORD}" }
  success: a.logout

# The lists link only to profiles, so the members' own lists are built from their names.
rules:
  - match: /u/:user/followers
    fields:
      fans: { select: .fan a, attr: href, pattern: "^/u/([^/]+)", all: true }
    next: a.next
    enqueue: ["/u/{fans}/followers", "/u/{fans}/following"]
    edges: { from: fans, to: user }

  - match: /u/:user/following
    fields:
      idols: { select: .idol a, attr: href, pattern: "^/u/([^/]+)", all: true }
    next: a.next
    enqueue: ["/u/{idols}/followers", "/u/{idols}/following"]
    edges: { from: user, to: idols }
