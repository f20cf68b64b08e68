import { isUtf8 } from 'node:buffer'
import { createHash, getHashes } from 'node:crypto'
import { NodemendError } from '#lib/errors.ts'
import { parseYaml } from '../../files/yaml.ts'
import { maskText, rememberSecret } from '../../secrets/index.ts'
import { pairsOf } from '../values/access.ts'
import { oneOf, takes, takesMany } from '../values/call.ts'
import { finish, readData } from '../values/lazy.ts'
import { failed, Mismatch } from '../values/limits.ts'
import { repeat, toText } from '../values/text.ts'
import { asInteger, asString, isList, isMapping, itemsOf, truthy } from '../values/types.ts'
import type { Builtin, Builtins } from '../values/values.ts'
import { escapeAll, readJson, writeJson } from './json.ts'
import { onText } from './strings.ts'
import { writeYaml } from './yaml.ts'

const ENCODINGS: Record<string, BufferEncoding> = {
  'utf-8': 'utf8',
  utf8: 'utf8',
  'utf-16le': 'utf16le',
  'utf-16-le': 'utf16le',
  'latin-1': 'latin1',
}
const ANSIBLE_UUID_NAMESPACE = '361E6D51-FAEC-444A-9079-341386DA8E2E'

const sha1 = onText('', (text) => digest(text, 'sha1'))

export const encodingFilters: Builtins = {
  b64encode: onText('encoding? urlsafe?', (text, encoding = 'utf-8', urlSafe) => {
    const plain = Buffer.from(text, oneOf(ENCODINGS, encoding, 'encoding')).toString('base64')
    const encoded = truthy(urlSafe) ? plain.replaceAll('+', '-').replaceAll('/', '_') : plain
    if (maskText(text) !== text) rememberSecret(encoded)
    return encoded
  }),
  b64decode: onText('encoding? urlsafe?', (text, encoding, urlSafe) =>
    decodeBase64(truthy(urlSafe) ? text.replaceAll('-', '+').replaceAll('_', '/') : text, encoding),
  ),
  hash: onText('hashtype?', (text, algorithm = 'sha1') => digest(text, asString(algorithm))),
  checksum: sha1,
  sha1,
  md5: onText('', (text) => digest(text, 'md5')),
  to_uuid: onText('namespace?', toUuid),

  to_json: toJson(null, false),
  // Ansible passes over `separators` here.
  to_nice_json: (call) =>
    toJson(4, true)({ ...call, named: new Map([...call.named].filter(([name]) => name !== 'separators')) }),
  tojson: (call) => escapeAll(asString(toJson(null, true)(call)), /[<>&']/g),
  from_json: takes('value', (text) => readJson(asString(text))),
  to_yaml: toYaml(2, null),
  to_nice_yaml: toYaml(4, false),
  from_yaml: takes('value', (text) => (typeof text === 'string' ? readYaml(text) : text)),
  from_yaml_all: takes('value', (text) => (typeof text === 'string' ? documentsOf(text).map(readYaml) : (text ?? []))),

  urlencode: takes('value', (value) => {
    if (!isMapping(value) && !isList(value)) return percentEncode(toText(value)).replaceAll('%2F', '/')
    return pairsOf(value)
      .map((pair) => pair.map((part) => percentEncode(toText(part)).replaceAll('%20', '+')).join('='))
      .join('&')
  }),
  urldecode: onText('', (text) =>
    text
      .replaceAll('+', ' ')
      .replace(/(?:%[\da-f]{2})+/gi, (bytes) => Buffer.from(bytes.replaceAll('%', ''), 'hex').toString()),
  ),
  urlsplit: onText('query?', (url, part = '') =>
    part === '' ? splitUrl(url) : oneOf(splitUrl(url), part, 'part of a URL'),
  ),
}

function toJson(defaultIndent: unknown, defaultSort: boolean): Builtin {
  return takesMany(
    'indent? sort_keys? ensure_ascii? separators?',
    (args, named, sortKeys = defaultSort, asciiOnly = true, separators) => {
      const width = indentOf(args, named, defaultIndent)
      const indent = width === null ? undefined : typeof width === 'string' ? width : repeat(' ', asInteger(width))
      const [afterItem = indent === undefined ? ', ' : ',', afterKey = ': '] = itemsOf(separators ?? []).map(asString)
      const style = { indent, sortKeys: truthy(sortKeys), asciiOnly: truthy(asciiOnly), afterItem, afterKey }
      return writeJson(finish(args[0]), style)
    },
  )
}

function toYaml(defaultIndent: number, defaultFlow: boolean | null): Builtin {
  const options = 'indent? width? sort_keys? default_flow_style? explicit_start? explicit_end?'
  return takesMany(options, (args, named, width, sortKeys = true, flow = defaultFlow, start, end) => {
    const indent = asInteger(indentOf(args, named, defaultIndent) ?? 2)
    const columns = asInteger(width ?? 80)
    return writeYaml(finish(args[0]), {
      indent: indent > 1 && indent < 10 ? indent : 2,
      width: columns < 0 ? Infinity : columns > 2 * indent ? columns : 80,
      sortKeys: truthy(sortKeys),
      flow: flow === null ? null : truthy(flow),
      explicitStart: truthy(start),
      explicitEnd: truthy(end),
    })
  })
}

function indentOf(args: readonly unknown[], named: unknown, fallback: unknown): unknown {
  if (args.length > 2) throw new Mismatch('names for the arguments after the indent')
  return named === undefined ? (args[1] ?? fallback) : named
}

function readYaml(text: string): unknown {
  // The text may come from a host, which must not get the user's vault password to work for it.
  if (/(?:^|[\s[{,])!vault\s+(?:[|>]\S*\s+|["'])?\$ANSIBLE_VAULT/.test(text))
    throw failed('`from_yaml` does not open `!vault` values.')
  try {
    return readData(parseYaml(text, 'from_yaml'))
  } catch (error) {
    if (!(error instanceof NodemendError)) throw error
    throw failed(`The text is not valid YAML, at line ${error.place?.line ?? 1}: ${error.message}`)
  }
}

function documentsOf(text: string): string[] {
  const parts = text.split(/^(?=---(?:\s|$))/m)
  return parts.filter((part) => /^\s*[^\s#]/m.test(part))
}

function decodeBase64(text: string, encoding: unknown = 'utf-8'): string {
  const digits = text.replace(/[^A-Za-z\d+/=]/g, '')
  if (digits.length % 4 !== 0) throw failed('The text is not valid base64.')
  const bytes = Buffer.from(digits, 'base64')
  const name = oneOf(ENCODINGS, encoding, 'encoding')
  if (name === 'utf8' && !isUtf8(bytes))
    throw failed('The decoded bytes are not UTF-8 text.', 'Move binary files with `fetch` and `copy`.')
  return bytes.toString(name)
}

function digest(data: string | Buffer, algorithm: string): string {
  const name = algorithm
    .toLowerCase()
    .replace('_', '-')
    .replace(/^blake2b$/, '$&512')
    .replace(/^blake2s$/, '$&256')
  if (!getHashes().includes(name))
    throw failed(`The hash \`${algorithm}\` is not supported.`, 'Use md5, sha1, sha256 or sha512.')
  return createHash(name).update(data).digest('hex')
}

function toUuid(text: string, namespace: unknown = ANSIBLE_UUID_NAMESPACE): string {
  const prefix = Buffer.from(asString(namespace).replaceAll('-', ''), 'hex')
  if (prefix.length !== 16) throw new Mismatch('a UUID as the namespace')
  const hex = digest(Buffer.concat([prefix, Buffer.from(text)]), 'sha1')
  const variant = ((parseInt(hex[16]!, 16) & 3) | 8).toString(16)
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-5${hex.slice(13, 16)}-${variant}${hex.slice(17, 20)}-${hex.slice(20, 32)}`
}

function percentEncode(text: string): string {
  return text.replace(/[^\w.~-]+/g, (run) => Buffer.from(run).toString('hex').toUpperCase().replace(/../g, '%$&'))
}

function splitUrl(url: string): Record<string, unknown> {
  const [, scheme = '', netloc = '', path, query = '', fragment = ''] =
    /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/is.exec(url)!
  const [, username = null, password = null, bracketed, host, digits] =
    /^(?:([^:]*)(?::(.*))?@)?(?:\[(.*)\]|([^:]*))(?::(.*))?$/s.exec(netloc)!
  if (digits && !/^\d+$/.test(digits)) throw failed('The port of the URL is not a number.')
  const hostname = (bracketed ?? host)?.toLowerCase() || null
  const port = digits ? Number(digits) : null
  return { fragment, hostname, netloc, password, path, port, query, scheme: scheme.toLowerCase(), username }
}
