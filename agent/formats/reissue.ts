// forge gives the structure and node:crypto the signatures, since forge.pki cannot read ECDSA.
import { createHash, randomBytes, sign, X509Certificate, type KeyObject } from 'node:crypto'
import type { asn1 as Forge } from 'node-forge'
import asn1 from 'node-forge/lib/asn1.js'
import { parseAddress } from './address.ts'
import { DAY_MS } from './certificate.ts'

type Node = Forge.Asn1
const OID = {
  subjectAltName: '2.5.29.17',
  subjectKeyId: '2.5.29.14',
  authorityKeyId: '2.5.29.35',
  keyUsage: '2.5.29.15',
  extendedKeyUsage: '2.5.29.37',
  basicConstraints: '2.5.29.19',
  server: '1.3.6.1.5.5.7.3.1',
  client: '1.3.6.1.5.5.7.3.2',
  commonName: '2.5.4.3',
  organization: '2.5.4.10',
  extensionRequest: '1.2.840.113549.1.9.14',
  rsaWithSha256: '1.2.840.113549.1.1.11',
  ecdsaWithSha256: '1.2.840.10045.4.3.2',
}
const TAG = { version: 0, extensions: 3, dnsName: 2, ipAddress: 7, keyId: 0 }
const SIGNS_AND_ENCIPHERS = '\x05\xa0'
/** A peer whose clock is a little behind must accept a new certificate. */
const BACKDATE_MS = 300_000

export interface Authority {
  certificate: X509Certificate
  key: KeyObject
}

export interface Reissue {
  /** Host names and addresses. Other kinds of name, such as URIs, always stay. */
  names?: string[]
  publicKey?: KeyObject
  notBefore?: Date
  notAfter?: Date
}

/** A copy from the same CA with a new serial. Subject, key and every extension stay, but for what `edit` names. */
export function reissue(old: X509Certificate, authority: Authority, edit: Reissue = {}): string {
  const body = bodyOf(old.raw)
  const [, , issuer, , subject, publicKey] = body.filter((node) => !isTagged(node, TAG.version))
  const notBefore = edit.notBefore ?? new Date(Date.now() - BACKDATE_MS)
  const notAfter = edit.notAfter ?? new Date(Math.max(Date.now() + 365 * DAY_MS, Date.parse(old.validTo)))
  const key = edit.publicKey ? keyNode(edit.publicKey) : publicKey!
  const extensions = editedExtensions(extensionsOf(body), edit.names, edit.publicKey && key)
  return signedLeaf(authority, [issuer!, sequence([notBefore, notAfter].map(time)), subject!, key], extensions)
}

export interface Leaf {
  commonName: string
  organization?: string
  usages: ('server' | 'client')[]
  /** Host names and addresses. */
  names: string[]
  publicKey: KeyObject
}

/** For a year, and with the extensions that kubeadm gives its own. */
export function issue(leaf: Leaf, authority: Authority): string {
  const caBody = bodyOf(authority.certificate.raw)
  const [, , , , issuer] = caBody.filter((node) => !isTagged(node, TAG.version))
  const subject = (['organization', 'commonName'] as const).flatMap((part) => {
    const text = leaf[part] && primitive(asn1.Type.UTF8, Buffer.from(leaf[part]).toString('binary'))
    return text ? asn1.create(asn1.Class.UNIVERSAL, asn1.Type.SET, true, [sequence([oid(OID[part]), text])]) : []
  })
  const critical = primitive(asn1.Type.BOOLEAN, '\xff')
  const extension = (id: string, value: Node, ...marks: Node[]) =>
    sequence([oid(id), ...marks, primitive(asn1.Type.OCTETSTRING, der(value).toString('binary'))])
  const caKeyId = valueOf(extensionsOf(caBody), OID.subjectKeyId)?.value
  const extensions = [
    extension(OID.keyUsage, primitive(asn1.Type.BITSTRING, SIGNS_AND_ENCIPHERS), critical),
    extension(OID.extendedKeyUsage, sequence(leaf.usages.map((usage) => oid(OID[usage])))),
    extension(OID.basicConstraints, sequence([]), critical),
    ...(caKeyId ? [extension(OID.authorityKeyId, sequence([tagged(TAG.keyId, caKeyId)]))] : []),
    ...(leaf.names.length > 0 ? [extension(OID.subjectAltName, sequence(leaf.names.map(generalName)))] : []),
  ]
  const term = [new Date(Date.now() - BACKDATE_MS), new Date(Date.now() + 365 * DAY_MS)]
  return signedLeaf(
    authority,
    [issuer!, sequence(term.map(time)), sequence(subject), keyNode(leaf.publicKey)],
    extensions,
  )
}

/** `parts` are the issuer, the validity, the subject and the key. */
function signedLeaf(authority: Authority, parts: Node[], extensions: Node[]): string {
  return signedBy(authority, [
    tagged(TAG.version, [primitive(asn1.Type.INTEGER, '\x02')]),
    primitive(asn1.Type.INTEGER, `\x01${randomBytes(15).toString('binary')}`),
    algorithmOf(authority),
    ...parts,
    ...(extensions.length > 0 ? [tagged(TAG.extensions, [sequence(extensions)])] : []),
  ])
}

function keyNode(publicKey: KeyObject): Node {
  return parse(publicKey.export({ type: 'spki', format: 'der' }))
}

/** A self-signed CA with another end. Its serial stays too, since OpenSSL compares it with the one that a leaf may name. */
export function extendAuthority(authority: Authority, notAfter: Date): string {
  const body = bodyOf(authority.certificate.raw)
  const [, algorithm, , validity] = body.filter((node) => !isTagged(node, TAG.version))
  const replaced = new Map([
    [algorithm, algorithmOf(authority)],
    [validity, sequence([children(validity)[0]!, time(notAfter)])],
  ])
  const fields = body.map((node) => replaced.get(node) ?? node)
  return signedBy(authority, fields)
}

/** What a signing request asks for. A name of any other kind than host or address is given as `?`. */
export function readSigningRequest(pem: string): { subject: string[]; names: string[] } {
  const [, subject, , attributes] = bodyOf(Buffer.from(pem.replace(/-----[^-]+-----/g, ''), 'base64'))
  const requested = children(attributes).find((attribute) => idOf(attribute) === OID.extensionRequest)
  const extensions = children(children(children(requested)[1])[0])
  return {
    subject: children(subject)
      .flatMap(children)
      .map((part) => String(children(part)[1]?.value)),
    names: generalNames(extensions).map((node) => nameIn(node) ?? '?'),
  }
}

function signedBy(authority: Authority, fields: Node[]): string {
  const body = sequence(fields)
  const signature = primitive(asn1.Type.BITSTRING, `\0${sign('sha256', der(body), authority.key).toString('binary')}`)
  return new X509Certificate(der(sequence([body, algorithmOf(authority), signature]))).toString()
}

function algorithmOf({ key }: Authority): Node {
  return key.asymmetricKeyType === 'rsa'
    ? sequence([oid(OID.rsaWithSha256), primitive(asn1.Type.NULL, '')])
    : sequence([oid(OID.ecdsaWithSha256)])
}

function editedExtensions(old: Node[], names: string[] | undefined, newKey: Node | undefined): Node[] {
  const values = new Map<string, Node>()
  if (names) {
    const others = generalNames(old).filter((node) => nameIn(node) === undefined)
    values.set(OID.subjectAltName, sequence([...names.map(generalName), ...others]))
  }
  if (newKey && old.some((extension) => idOf(extension) === OID.subjectKeyId)) {
    const keyId = createHash('sha1').update(der(newKey)).digest('binary')
    values.set(OID.subjectKeyId, primitive(asn1.Type.OCTETSTRING, keyId))
  }
  const added = [...values.keys()].filter((id) => !old.some((extension) => idOf(extension) === id))
  return [...old, ...added.map((id) => sequence([oid(id), sequence([])]))].map((extension) => {
    const value = values.get(idOf(extension))
    const wrapped = value && primitive(asn1.Type.OCTETSTRING, der(value).toString('binary'))
    return wrapped ? sequence([...children(extension).slice(0, -1), wrapped]) : extension
  })
}

function generalName(name: string): Node {
  const address = parseAddress(name)
  if (!address) return tagged(TAG.dnsName, name)
  const hex = address.bits.toString(16).padStart(address.family === 4 ? 8 : 32, '0')
  return tagged(TAG.ipAddress, Buffer.from(hex, 'hex').toString('binary'))
}

function time(date: Date): Node {
  return date.getUTCFullYear() < 2050
    ? primitive(asn1.Type.UTCTIME, asn1.dateToUtcTime(date))
    : primitive(asn1.Type.GENERALIZEDTIME, asn1.dateToGeneralizedTime(date))
}

function sequence(items: Node[]): Node {
  return asn1.create(asn1.Class.UNIVERSAL, asn1.Type.SEQUENCE, true, items)
}

function primitive(type: Forge.Type, bytes: string): Node {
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

function bodyOf(bytes: Buffer): Node[] {
  return children(children(parse(bytes))[0])
}

function extensionsOf(body: Node[]): Node[] {
  return children(children(body.find((node) => isTagged(node, TAG.extensions)))[0])
}

function generalNames(extensions: Node[]): Node[] {
  return children(valueOf(extensions, OID.subjectAltName))
}

function valueOf(extensions: Node[], id: string): Node | undefined {
  const value = children(extensions.find((extension) => idOf(extension) === id)).at(-1)?.value
  return typeof value === 'string' ? parse(Buffer.from(value, 'binary')) : undefined
}

function nameIn(node: Node): string | undefined {
  if (isTagged(node, TAG.dnsName)) return String(node.value)
  if (!isTagged(node, TAG.ipAddress)) return undefined
  const bytes = Buffer.from(String(node.value), 'binary')
  return parseAddress(bytes.length === 4 ? bytes.join('.') : bytes.toString('hex').replace(/.{4}(?!$)/g, '$&:'))?.text
}

function idOf(node: Node): string {
  return asn1.derToOid(children(node)[0]?.value as never)
}

function children(node: Node | undefined): Node[] {
  return Array.isArray(node?.value) ? node.value : []
}

function isTagged(node: Node, tag: number): boolean {
  return node.tagClass === asn1.Class.CONTEXT_SPECIFIC && Number(node.type) === tag
}

function parse(bytes: Buffer): Node {
  return asn1.fromDer(bytes.toString('binary'), { decodeBitStrings: false })
}
