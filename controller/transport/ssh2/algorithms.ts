import type { Algorithms } from 'ssh2'
import type { Endpoint } from '../config/endpoint.ts'
import { matchesPatterns } from '../config/ssh-options.ts'

/** ssh2's sound algorithms, cheapest first. Those after `|` are used only when a setting names them. */
const CHOICES = {
  kexalgorithms: `curve25519-sha256 curve25519-sha256@libssh.org ecdh-sha2-nistp256 ecdh-sha2-nistp384
    ecdh-sha2-nistp521 diffie-hellman-group14-sha256 diffie-hellman-group16-sha512 diffie-hellman-group18-sha512
    diffie-hellman-group-exchange-sha256 | diffie-hellman-group14-sha1`,
  hostkeyalgorithms: `ssh-ed25519 ecdsa-sha2-nistp256 ecdsa-sha2-nistp384 ecdsa-sha2-nistp521 rsa-sha2-512
    rsa-sha2-256 | ssh-rsa`,
  ciphers: `aes128-gcm@openssh.com aes256-gcm@openssh.com aes128-ctr aes192-ctr aes256-ctr
    chacha20-poly1305@openssh.com | aes128-cbc aes256-cbc`,
  macs: `hmac-sha2-256-etm@openssh.com hmac-sha2-512-etm@openssh.com hmac-sha2-256 hmac-sha2-512
    hmac-sha1-etm@openssh.com hmac-sha1 |`,
}

/** What to offer, with host keys of the wanted types first. Nothing, if the settings leave ssh2 no choice. */
export function algorithmsFor(endpoint: Endpoint, wantedKeyTypes: string[]): Algorithms | undefined {
  const isWanted = (algorithm: string) => wantedKeyTypes.includes(algorithm.replace(/^rsa-.*/, 'ssh-rsa'))
  const offer = {
    kex: allowed(endpoint, 'kexalgorithms'),
    serverHostKey: allowed(endpoint, 'hostkeyalgorithms').sort((a, b) => Number(isWanted(b)) - Number(isWanted(a))),
    cipher: allowed(endpoint, 'ciphers'),
    hmac: allowed(endpoint, 'macs'),
    compress: endpoint.isOn('compression', false) ? ['zlib@openssh.com', 'none'] : ['none', 'zlib@openssh.com'],
  }
  return Object.values(offer).every((list) => list.length > 0) ? (offer as Algorithms) : undefined
}

function allowed(endpoint: Endpoint, keyword: keyof typeof CHOICES): string[] {
  const [usual = [], legacy = []] = CHOICES[keyword].split('|').map((part) => part.match(/\S+/g) ?? [])
  const setting = endpoint.word(keyword)
  if (!setting) return usual
  const isNamed = (algorithm: string) => matchesPatterns(algorithm, setting.replace(/^[-+^]/, '').split(','))
  if (setting.startsWith('-')) return usual.filter((algorithm) => !isNamed(algorithm))
  return [...(/^[+^]/.test(setting) ? usual : usual.filter(isNamed)), ...legacy.filter(isNamed)]
}
