import { parseAddress } from './address.ts'

/** Gets an address in its one spelling, and gives the address to put in its place. */
export type Replace = (address: string) => string

/** Calls `replace` for each address in the fields that it knows, always in the same order. */
export type AddressEditor = (text: string, replace: Replace) => string

// Not a part of a longer number or of a name, and not the start of a range.
const CANDIDATE =
  /(?<![\w.:-])[\da-f]*:[\da-f]*:[\da-f:.]*(?![\w:.])|(?<![\w.-])\d{1,3}(?:\.\d{1,3}){3}(?![\w-]|\.\w)/gi
const RANGE = /^\/(?!(?:32|128)(?!\d))\d{1,3}(?![\w/])/

/** Every address that stands by itself in a text. One that stays keeps its spelling. */
export const replaceAddresses: AddressEditor = (text, replace) =>
  text.replace(CANDIDATE, (found: string, at: number) => {
    const end = at + found.length
    const address = RANGE.test(text.slice(end, end + 5)) ? undefined : parseAddress(found)?.text
    const replacement = address && replace(address)
    return replacement && replacement !== address ? replacement : found
  })

export function addressesIn(text: string, editor: AddressEditor = replaceAddresses): string[] {
  const found: string[] = []
  editor(text, (address) => (found.push(address), address))
  return found
}

export const editHostsFile: AddressEditor = (text, replace) =>
  text.replace(/^[ \t]*[^\s#]+/gm, (field) => replaceAddresses(field, replace))

/** The addresses that a hosts file gives for a name. */
export function hostsEntries(text: string, names: string[]): string[] {
  return text.split('\n').flatMap((line) => {
    const [address = '', ...aliases] = line.replace(/#.*/, '').trim().toLowerCase().split(/\s+/)
    return aliases.some((alias) => names.includes(alias)) ? (parseAddress(address)?.text ?? []) : []
  })
}

/** kubelet's `--node-ip` and `--address` in a unit or an environment file, and the entries of `no_proxy`. */
export const editServiceFile: AddressEditor = (text, replace) =>
  text.replace(
    /^[ \t]*[#;].*|(?:--(?:node[-_]ip|address)(?:=|\s+)|\bno_proxy[ \t]*=[ \t]*)(?:"[^"\n]*"|'[^'\n]*'|(?:,[ \t]*|[^\s"'])+)/gim,
    (setting) => (/^\s*[#;]/.test(setting) ? setting : replaceAddresses(setting, replace)),
  )
