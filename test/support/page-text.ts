// Reads the pages without a browser.

const ENTITIES = { '&quot;': '"', '&#x27;': "'", '&#x3D;': '=', '&#x60;': '`', '&lt;': '<', '&gt;': '>', '&amp;': '&' }

/** The words of some markup, with one space between them. */
export function textOf(html: string): string {
  const words = html.replace(/<head>[^]*<\/head>/, '').replace(/<[^>]*>/g, ' ')
  return decode(words.replace(/\s+/g, ' ').trim())
}

export function decode(text: string): string {
  return text.replace(/&[#\w]+;/g, (entity) => ENTITIES[entity])
}

/** The text of each element that begins with `<opening`. It must hold no other of its kind. */
export function textsOf(html: string, opening: string): string[] {
  const pattern = new RegExp(`<${opening}[^>]*>[^]*?</${opening.split(' ')[0]}>`, 'g')
  return (html.match(pattern) ?? []).map(textOf)
}

export function sectionOf(html: string, id: string): string | undefined {
  return textsOf(html, `section class="card" id="${id}"`)[0]
}

/** As "red: Failed 1 host failed". */
export function headlineOf(html: string): string {
  return `${/class="headline (\w+)"/.exec(html)[1]}: ${textsOf(html, 'h1')[0]}`
}
