#!/bin/sh
# Sends an order as a shop's webhook would, with a signature. Usage: send.sh ID [COUNTRY [QUANTITY]]
set -eu
body="{\"type\": \"order\", \"id\": \"$1\", \"country\": \"${2:-TW}\", \"sku\": \"POT\", \"quantity\": ${3:-1}, \"email\": \"zoe@example.com\"}"
signature=$(printf %s "$body" | openssl dgst -sha256 -hmac only-for-this-example | sed 's/.* //')
curl --silent --show-error "${SERVER:-localhost:8080}/orders" --header "x-signature: $signature" --data "$body"
echo
