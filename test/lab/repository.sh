# The signed apt repository of Debian's packages, and the server that offers it on the lab's network. Part of 'lab'.

lab_gpg() { gpg --quiet --batch --homedir "$LAB/signing" "$@"; }

signing_key() {
  [[ -s $LAB/signing/key.asc ]] && return
  install -d -m 700 "$LAB/signing"
  lab_gpg --passphrase '' --quick-generate-key 'The lab <lab@lab.local>' rsa3072 sign never
  lab_gpg --armor --export > "$LAB/signing/key.asc"
}

# sign_release FOLDER [FIELD...] writes the InRelease that vouches for each file named Packages below the folder.
sign_release() (
  local file
  signing_key; cd "$1"
  {
    printf '%s\n' "${@:2}" "Date: $(date -Ru)" SHA256:
    for file in $(find . -name Packages -printf '%P\n'); do echo " $(sha256sum < "$file" | cut -c -64) $(stat -c %s "$file") $file"; done
  } | lab_gpg --clearsign > InRelease
  gpgconf --homedir "$LAB/signing" --kill gpg-agent
)

# The packages of served.txt with their dependencies. Named by that list, as the image is by its recipe.
build_debian() {
  DEBS=$LAB/debs-$(digest < "$HERE/served.txt")
  [[ -d $DEBS ]] && return
  rm -rf "$DEBS.part"; mkdir -p "$DEBS.part"
  mmdebstrap --quiet --variant=extract "--include=$(paste -sd, "$HERE/served.txt")" \
    --extract-hook="cp \"\$1\"/var/cache/apt/archives/*.deb $DEBS.part" bookworm /dev/null
  (cd "$DEBS.part"; dpkg-scanpackages . > Packages 2>/dev/null)
  sign_release "$DEBS.part" 'Origin: lab'; mv "$DEBS.part" "$DEBS"
}

# offer PATH URL makes a file or folder what the server answers at a URL, which is written without its scheme.
offer() { mkdir -p "$(dirname "$RUN/www/$2")"; ln -sfn "$1" "$RUN/www/$2"; }

# A CA, and the server's certificate for SITES.
certify() (
  local names; names=$(printf 'DNS:%s,' "${SITES[@]}")IP:$NET.1
  new() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 365 -subj "/CN=lab $1" -keyout "$1.key" -out "$1.crt" "${@:2}" 2>/dev/null; }
  cd "$RUN"
  new ca -addext keyUsage=critical,keyCertSign
  new server -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE -addext "subjectAltName=$names"
)

serve_debian() {
  build_debian; offer "$DEBS" "$NET.1/debian"
  [[ -e $RUN/server.pid ]] && return
  certify
  hub setsid -f node "$HERE/server.js" "$RUN" </dev/null >"$RUN/server.log" 2>&1
  retry 10 test -s "$RUN/server.pid"
}

stop_serving() {
  local pid
  if pid=$(cat "$RUN/server.pid" 2>/dev/null) && grep -qs server.js "/proc/$pid/cmdline"; then kill "$pid"; fi
  rm -f "$RUN/server.pid"
}

# install_packages HOST [PACKAGE...] makes the lab's repository the host's only source.
install_packages() {
  serve_debian
  on "$1" 'systemctl is-system-running --wait >/dev/null; cat > /usr/share/keyrings/lab.asc' < "$LAB/signing/key.asc"
  on "$1" "echo 'deb [signed-by=/usr/share/keyrings/lab.asc] http://$NET.1/debian ./' > /etc/apt/sources.list"
  on "$1" "apt-get update --error-on=any && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ${*:2}" </dev/null >"$RUN/hosts/$1/apt.log"
}
