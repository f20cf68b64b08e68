// Password hashes, vaults and certificates.
import { createHash, X509Certificate } from 'node:crypto'
import { orUndefined, type Dict } from '#lib/data.ts'
import { tolerating } from '#lib/errors.ts'
import { ipToNumber, numberToIp } from '#lib/ip.ts'
import { isVault, openVault, sealVault } from '../../files/vault.ts'
import { rememberSecret } from '../../secrets/index.ts'
import { takes } from '../values/call.ts'
import { failed } from '../values/limits.ts'
import { toText } from '../values/text.ts'
import { asInteger, asString, truthy } from '../values/types.ts'
import type { Builtins } from '../values/values.ts'
import { hashPassword } from './crypt.ts'
import { onText } from './strings.ts'

const SCHEMES = new Map(
  Object.entries({ md5: 'md5_crypt', sha256: 'sha256_crypt', sha512: 'sha512_crypt', blowfish: 'bcrypt' }),
)
const NAME_PARTS = new Map(
  Object.entries({
    CN: 'commonName',
    C: 'countryName',
    L: 'localityName',
    O: 'organizationName',
    OU: 'organizationalUnitName',
    ST: 'stateOrProvinceName',
  }),
)

export const cryptoFilters: Builtins = {
  password_hash: onText(
    'hashtype? salt? salt_size? rounds? ident?',
    (text, type = 'sha512', salt, size, rounds, ident) =>
      hashPassword(text, SCHEMES.get(toText(type)) ?? toText(type), {
        salt: toText(salt ?? ''),
        saltSize: asInteger(size ?? 0),
        rounds: asInteger(rounds ?? 0),
        ident: toText(ident ?? ''),
      }),
  ),
  vault: takes('data secret salt? vault_id?', (text, password, salt, label = 'filter_default') =>
    sealVault(asString(text), asString(password), truthy(salt) ? asString(salt) : undefined, toText(label ?? '')),
  ),
  unvault: takes('vault secret vault_id?', (text, password) => {
    if (!isVault(asString(text))) return text
    rememberSecret(password)
    const plain = tolerating('vault', () => openVault(asString(text), { file: '' }, new Set([asString(password)])))
    if (!plain) throw failed('The password that `unvault` got does not open the text.')
    return plain.toString()
  }),
  x509_certificate_info: onText('', describeCertificate),
}

function describeCertificate(pem: string): Dict {
  const certificate = orUndefined(() => new X509Certificate(pem))
  if (!certificate) throw failed('The text is not a certificate in PEM format.')
  const { subject = '', issuer = '', subjectAltName, validFrom, validTo, publicKey, raw } = certificate
  const stamp = (time: string) => new Date(time).toISOString().replace(/[-T:]|\.\d+/g, '')
  return {
    subject: Object.fromEntries(partsOf(subject)),
    subject_ordered: partsOf(subject),
    issuer: Object.fromEntries(partsOf(issuer)),
    issuer_ordered: partsOf(issuer),
    subject_alt_name: subjectAltName?.split(', ').map(altName) ?? null,
    not_before: stamp(validFrom),
    not_after: stamp(validTo),
    expired: new Date(validTo) < new Date(),
    fingerprints: fingerprintsOf(raw),
    public_key: publicKey.export({ type: 'spki', format: 'pem' }),
    public_key_fingerprints: fingerprintsOf(publicKey.export({ type: 'spki', format: 'der' })),
  }
}

function altName(name: string): string {
  const address = /^IP Address:(.*)/.exec(name)?.[1]
  if (address === undefined) return name
  return `IP:${address.includes(':') ? numberToIp(ipToNumber(address)!, 128) : address}`
}

function partsOf(name: string): [string, string][] {
  return Array.from(name.matchAll(/^(\w+)=(.*)/gm), ([, key, value]) => [
    NAME_PARTS.get(key!) ?? key!,
    value!.replace(/\\(.)/g, '$1'),
  ])
}

function fingerprintsOf(bytes: Buffer): Dict {
  const print = (algorithm: string) => createHash(algorithm).update(bytes).digest('hex').match(/../g)!.join(':')
  return Object.fromEntries(['md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512'].map((name) => [name, print(name)]))
}
