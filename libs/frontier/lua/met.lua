#!lua flags=no-writes
-- Those of these fingerprints, or of these areas of the scope, that are in the seen set.
-- args: items, areAreas?
-- uses: areas

local found = {}
for _, item in ipairs(args.items) do
  local fingerprint = args.areAreas and markOfArea(item) or item
  if has(seen, fingerprint, spreadOf(fingerprint)) then found[#found + 1] = item end
end
return cjson.encode({ found = unlessEmpty(found) })
