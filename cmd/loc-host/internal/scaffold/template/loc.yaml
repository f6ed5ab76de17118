# yaml-language-server: $schema=.loc-types/loc.schema.json

# connections:
#   shop: sqlite:shop.db
#   billing: { url: "https://billing.internal/v1", headers: { authorization: "Bearer ${BILLING_TOKEN}" } }
# variables:
#   REGION: eu
