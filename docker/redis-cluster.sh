#!/bin/sh
# A Redis Cluster of three primaries, each with a replica, in one container. Its data goes to the working folder.
# The nodes know each other by an address that outlasts the container, and tell clients its NAME.
# usage: redis-cluster.sh NAME [ADDRESS [BIND]]
set -e
name=$1 address=${2:-127.0.0.1} bind=${3:-0.0.0.0}
ports='7001 7002 7003 7004 7005 7006'

# A node that dies comes back, as a replica if its own has taken over.
keep_up() {
  trap 'kill "$server" || true; wait; exit' TERM
  while :; do
    redis-server --port "$1" --bind "$bind" --bind-source-addr "$address" --protected-mode no --dir "$1" \
      --appendonly yes --save '' --maxmemory-policy noeviction --hz 100 --loglevel warning \
      --cluster-enabled yes --cluster-node-timeout 5000 --cluster-require-full-coverage no \
      --cluster-announce-ip "$address" --cluster-announce-hostname "$name" --cluster-preferred-endpoint-type hostname \
      --repl-diskless-sync-delay 0 &
    server=$!
    wait "$server" || sleep 1
  done
}

keepers='' nodes=''
for port in $ports; do
  mkdir -p "$port"
  keep_up "$port" &
  keepers="$keepers $!" nodes="$nodes $address:$port"
done
trap 'kill $keepers; wait' EXIT
trap 'exit 0' TERM INT

for port in $ports; do
  until redis-cli -h "$address" -p "$port" ping 2>/dev/null | grep -q PONG; do sleep 0.1; done
done
if redis-cli -h "$address" -p 7001 cluster info | grep -q '^cluster_slots_assigned:0'; then
  redis-cli --cluster create $nodes --cluster-replicas 1 --cluster-yes
fi
echo 'The Cluster is set up.'
wait
