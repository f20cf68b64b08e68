# Runs on cp1, and makes etcd's CA and three certificates for each host that is named.
set -euo pipefail
mkdir -m 700 /etc/ssl/etcd/ssl; cd /etc/ssl/etcd/ssl
openssl req -x509 -newkey rsa:2048 -nodes -days 36500 -subj /CN=etcd-ca -keyout ca-key.pem -out ca.pem
for host; do
  for role in member admin node; do
    openssl req -new -newkey rsa:2048 -nodes -subj "/CN=etcd-$role-$host" -keyout "$role-$host-key.pem" |
      openssl x509 -req -CA ca.pem -CAkey ca-key.pem -days 36500 -extfile ../openssl.conf -extensions ssl_client -out "$role-$host.pem"
  done
done
chmod 640 ./*.pem
