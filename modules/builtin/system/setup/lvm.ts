import type { Dict } from '#lib/data.ts'
import { hasProgram } from '../programs.ts'
import { readFact, type Collector } from './source.ts'

/** LVM writes a group's description here after each change. Its own programs would scan every disk. */
const DESCRIPTIONS = '/etc/lvm/backup'

export const lvm: Collector = ({ files, user }) => {
  if (user.uid !== 0 || !hasProgram(files, 'vgs')) return { lvm: 'N/A' }
  const facts = { vgs: {} as Dict, lvs: {} as Dict, pvs: {} as Dict }
  for (const vg of files.list(DESCRIPTIONS)) {
    const text = readFact(files, `${DESCRIPTIONS}/${vg}`) ?? ''
    const gigabytes = (extents: number) => ((extents * total(text, 'extent_size')) / 2 ** 21).toFixed(2)
    const used = usedExtents(text)
    const disks = sections(text, 'physical_volumes').map(([id, body]) => {
      const size = total(body, 'pe_count')
      return { device: /\bdevice = "(.*)"/.exec(body)?.[1] ?? id, size, free: size - (used[id] ?? 0) }
    })
    if (disks.length === 0) continue
    const volumes = sections(text, 'logical_volumes').filter(([, body]) => body.includes('"VISIBLE"'))
    for (const { device, size, free } of disks)
      facts.pvs[device] = { size_g: gigabytes(size), free_g: gigabytes(free), vg }
    for (const [name, body] of volumes) facts.lvs[name] = { size_g: gigabytes(total(body, 'extent_count')), vg }
    const ofAll = (key: 'size' | 'free') => gigabytes(disks.reduce((sum, disk) => sum + disk[key], 0))
    facts.vgs[vg] = {
      size_g: ofAll('size'),
      free_g: ofAll('free'),
      num_lvs: `${volumes.length}`,
      num_pvs: `${disks.length}`,
    }
  }
  return { lvm: facts }
}

/** The name and the text of each section within one of the group's own, which are indented by a tab for each level. */
function sections(text: string, outer: string): [string, string][] {
  const [, inner = ''] = new RegExp(`^\\t${outer} \\{([^]*?)^\\t\\}`, 'm').exec(text) ?? []
  return [...inner.matchAll(/^\t\t(\S+) \{([^]*?)^\t\t\}/gm)].map(([, name, body]) => [name!, body!])
}

/** By physical volume. A segment's extents are spread evenly over its stripes. */
function usedExtents(text: string): Record<string, number> {
  const used: Record<string, number> = {}
  for (const [, extents, stripes] of text.matchAll(/extent_count = (\d+)[^}]*?stripes = \[([^\]]*)/g)) {
    const ids = stripes!.match(/pv\d+/g) ?? []
    for (const id of ids) used[id] = (used[id] ?? 0) + Number(extents) / ids.length
  }
  return used
}

function total(text: string, key: string): number {
  return [...text.matchAll(new RegExp(`\\b${key} = (\\d+)`, 'g'))].reduce((sum, [, value]) => sum + Number(value), 0)
}
