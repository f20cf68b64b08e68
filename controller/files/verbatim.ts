/** Text from a file that is never evaluated as a template: `!unsafe`, and `!vault`, which is opened on first use. */
export class Verbatim {
  readonly #read: () => string
  #text: string | undefined

  constructor(read: () => string) {
    this.#read = read
  }

  get text(): string {
    return (this.#text ??= this.#read())
  }
}
