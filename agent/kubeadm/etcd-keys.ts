import type { EtcdEntry } from '../api/etcd.ts'
import type { Host } from '../api/host.ts'

/** etcd walks its whole index from the page's first key on, so small pages cost it dearly. */
const PAGE = 5000
/** The lowest key, and as the end of a range, no end. */
const NUL = '\0'

/** Every key of the host's own member, in order and without its value. It needs no quorum. */
export async function* liveKeys(host: Host): AsyncGenerator<EtcdEntry> {
  for (let from = NUL; ;) {
    const { entries, more } = await host.etcd().range({ from, to: NUL, limit: PAGE, keysOnly: true })
    yield* entries
    if (!more) return
    from = entries.at(-1)!.key + NUL
  }
}
