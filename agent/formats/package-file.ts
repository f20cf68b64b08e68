// Which package a .deb or an .rpm file holds.
import type { Package } from './packages.ts'

const AR_HEADER = 60
const RPM_LEAD = 96
const RPM_TAGS = { name: 1000, version: 1001, release: 1002, epoch: 1003, arch: 1022 }

/** A .deb is an ar archive, which dpkg-deb can describe from its first two members. */
export function headOfDeb(deb: Buffer): Buffer {
  const sizeAt = (header: number) => Number(deb.toString('latin1', header + 48, header + 58))
  const second = 8 + AR_HEADER + sizeAt(8) + (sizeAt(8) % 2)
  return deb.subarray(0, second + AR_HEADER + sizeAt(second) + 1)
}

export function parseControl(text: string): Package {
  const field = (name: string) => new RegExp(`^${name}:[ \\t]*(\\S+)`, 'im').exec(text)?.[1] ?? ''
  return { name: field('Package'), arch: field('Architecture'), version: field('Version') }
}

/** After the lead come two headers, the signature and the package's own: each an index of tags, and their data. */
export function parseRpm(rpm: Buffer): Package | undefined {
  if (rpm.toString('hex', 0, 4) !== 'edabeedb') return undefined
  const dataOf = (header: number) => header + 16 + 16 * rpm.readUInt32BE(header + 8)
  const header = Math.ceil((dataOf(RPM_LEAD) + rpm.readUInt32BE(RPM_LEAD + 12)) / 8) * 8
  const places = new Map<number, number>()
  for (let entry = header + 16; entry < dataOf(header); entry += 16) {
    places.set(rpm.readUInt32BE(entry), dataOf(header) + rpm.readUInt32BE(entry + 8))
  }
  const text = (tag: number) => rpm.toString('utf8', places.get(tag) ?? 0, rpm.indexOf(0, places.get(tag)))
  const epoch = places.has(RPM_TAGS.epoch) && rpm.readUInt32BE(places.get(RPM_TAGS.epoch))
  const version = `${epoch ? `${epoch}:` : ''}${text(RPM_TAGS.version)}-${text(RPM_TAGS.release)}`
  return { name: text(RPM_TAGS.name), arch: text(RPM_TAGS.arch), version }
}
