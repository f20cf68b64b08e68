// Certificates for tests and the demo, made on the spot. Apart from the product's own code, so that each checks the other.
import { createHash, generateKeyPairSync, randomBytes, sign, type KeyObject } from 'node:crypto'
import forge from 'node-forge'
import { parseAddress } from '#agent/formats/address.ts'

const { asn1 } = forge
type Node = forge.asn1.Asn1

export interface PkiOptions {
  /** ECDSA is the default, since it is much faster to make. */
  keys?: 'ecdsa' | 'rsa'
  /** Of the leaves. CAs are valid from ten years before now until ten years after. */
  notBefore?: Date
  notAfter?: Date
}

export interface Profile extends PkiOptions {
  name: string
  organization?: string
  usages?: ('server' | 'client')[]
  /** Names and addresses. */
  sans?: string[]
}

export interface Pair {
  cert: string
  key: string
  subject: Node
  privateKey: KeyObject
  keyId: Buffer
}

const DAY = 86_400_000
const USAGES = { server: '1.3.6.1.5.5.7.3.1', client: '1.3.6.1.5.5.7.3.2' }

/** Without an issuer it is a self-signed CA. */
export function issue(profile: Profile, issuer?: Pair): Pair {
  const { publicKey, privateKey } = newKeys(profile.keys)
  const spki = publicKey.export({ type: 'spki', format: 'der' })
  const own = { subject: nameOf(profile), privateKey, keyId: createHash('sha1').update(spki).digest() }
  const signer = issuer ?? own
  const algorithm =
    signer.privateKey.asymmetricKeyType === 'rsa'
      ? sequence(oid('1.2.840.113549.1.1.11'), primitive(asn1.Type.NULL, ''))
      : sequence(oid('1.2.840.10045.4.3.2'))
  const inDays = (days: number) => new Date(Date.now() + days * DAY)
  const validity = issuer
    ? [profile.notBefore ?? inDays(-1), profile.notAfter ?? inDays(365)]
    : [inDays(-3650), inDays(3650)]
  const body = sequence(
    tagged(0, [primitive(asn1.Type.INTEGER, '\x02')]),
    primitive(asn1.Type.INTEGER, `\x01${randomBytes(7).toString('binary')}`),
    algorithm,
    signer.subject,
    sequence(...validity.map(timeOf)),
    own.subject,
    asn1.fromDer(spki.toString('binary')),
    tagged(3, [sequence(...(issuer ? leafExtensions(profile, issuer) : caExtensions(profile, own.keyId)))]),
  )
  const signature = primitive(
    asn1.Type.BITSTRING,
    `\0${sign('sha256', der(body), signer.privateKey).toString('binary')}`,
  )
  const lines = der(sequence(body, algorithm, signature))
    .toString('base64')
    .replace(/.{1,64}/g, '$&\n')
  return { ...own, cert: `-----BEGIN CERTIFICATE-----\n${lines}-----END CERTIFICATE-----\n`, key: keyText(privateKey) }
}

export function newKeys(keys: PkiOptions['keys']): { publicKey: KeyObject; privateKey: KeyObject } {
  return keys === 'rsa'
    ? generateKeyPairSync('rsa', { modulusLength: 2048 })
    : generateKeyPairSync('ec', { namedCurve: 'P-256' })
}

/** In the encodings that kubeadm writes. */
export function keyText(key: KeyObject): string {
  const type = key.type === 'public' ? 'spki' : key.asymmetricKeyType === 'rsa' ? 'pkcs1' : 'sec1'
  return String(key.export({ type, format: 'pem' }))
}

function caExtensions({ name }: Profile, keyId: Buffer): Node[] {
  return [
    extension('2.5.29.15', primitive(asn1.Type.BITSTRING, '\x02\xa4'), true),
    extension('2.5.29.19', sequence(primitive(asn1.Type.BOOLEAN, '\xff')), true),
    extension('2.5.29.14', primitive(asn1.Type.OCTETSTRING, keyId.toString('binary'))),
    extension('2.5.29.17', sequence(generalName(name))),
  ]
}

function leafExtensions({ usages = ['client'], sans = [] }: Profile, issuer: Pair): Node[] {
  return [
    extension('2.5.29.15', primitive(asn1.Type.BITSTRING, '\x05\xa0'), true),
    extension('2.5.29.37', sequence(...usages.map((usage) => oid(USAGES[usage])))),
    extension('2.5.29.19', sequence(), true),
    extension('2.5.29.35', sequence(tagged(0, issuer.keyId.toString('binary')))),
    ...(sans.length > 0 ? [extension('2.5.29.17', sequence(...sans.map(generalName)))] : []),
  ]
}

function extension(id: string, value: Node, critical = false): Node {
  const flag = critical ? [primitive(asn1.Type.BOOLEAN, '\xff')] : []
  return sequence(oid(id), ...flag, primitive(asn1.Type.OCTETSTRING, der(value).toString('binary')))
}

function generalName(name: string): Node {
  const address = parseAddress(name)
  if (!address) return tagged(2, name)
  return tagged(
    7,
    Buffer.from(address.bits.toString(16).padStart(address.family === 4 ? 8 : 32, '0'), 'hex').toString('binary'),
  )
}

function nameOf({ name, organization }: Profile): Node {
  const part = (id: string, value: string) =>
    asn1.create(asn1.Class.UNIVERSAL, asn1.Type.SET, true, [
      sequence(oid(id), primitive(asn1.Type.PRINTABLESTRING, value)),
    ])
  return sequence(...(organization ? [part('2.5.4.10', organization)] : []), part('2.5.4.3', name))
}

function timeOf(date: Date): Node {
  return date.getUTCFullYear() < 2050
    ? primitive(asn1.Type.UTCTIME, asn1.dateToUtcTime(date))
    : primitive(asn1.Type.GENERALIZEDTIME, asn1.dateToGeneralizedTime(date))
}

function sequence(...items: Node[]): Node {
  return asn1.create(asn1.Class.UNIVERSAL, asn1.Type.SEQUENCE, true, items)
}

function primitive(type: forge.asn1.Type, bytes: string): Node {
  return asn1.create(asn1.Class.UNIVERSAL, type, false, bytes)
}

function tagged(tag: number, value: string | Node[]): Node {
  return asn1.create(asn1.Class.CONTEXT_SPECIFIC, tag, Array.isArray(value), value)
}

function oid(id: string): Node {
  return primitive(asn1.Type.OID, asn1.oidToDer(id).getBytes())
}

function der(node: Node): Buffer {
  return Buffer.from(asn1.toDer(node).getBytes(), 'binary')
}
