/** As rpm and dpkg order them: numbers by value, a number above letters, and `~` or `rc` before the release itself. */
export function compareReleases(a: string, b: string): number {
  const [left, right] = [partsOf(a), partsOf(b)]
  for (let index = 0; index < Math.max(left.length, right.length); index++) {
    const [x = '', y = ''] = [left[index], right[index]]
    const order = rank(x) - rank(y) || (/^\d/.test(x) ? Number(x) - Number(y) : Number(x > y) - Number(x < y))
    if (order !== 0) return Math.sign(order)
  }
  return 0
}

function partsOf(release: string): string[] {
  return release.match(/~|\d+|[a-z]+/gi) ?? []
}

function rank(part: string): number {
  return part === '~' || part === 'rc' ? 0 : part === '' ? 1 : /^\d/.test(part) ? 3 : 2
}

/** What tells kernels that are installed side by side apart: -generic, -cloud-amd64, -default, +debug, uek. */
export function flavourOf(release: string): string {
  return /uek|(?:-(?!rc\d)(?:[a-z]\w*|64k\w*))+$|\+[\da-z]+$/.exec(release)?.[0] ?? ''
}

/** The release in the name of a kernel image. Rescue images and checksums have none. */
export function releaseOfImage(path: string): string | undefined {
  return /(?:^|\/)(?:vmlinu[xz]|Image)-(\d+\.\d[^/]*?)(?<!\.(?:hmac|old|gz|xz|bak|signed|dpkg-\w+))$/.exec(path)?.[1]
}
