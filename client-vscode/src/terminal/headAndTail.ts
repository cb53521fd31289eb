/** Returns a stream's start, which has what was typed, and its end, which has the traceback. */
export async function headAndTail(stream: AsyncIterable<string>, size = 60_000): Promise<string> {
  let [head, tail, isCut] = ["", "", false];
  for await (const text of stream) {
    const room = size - head.length;
    head += text.slice(0, room);
    tail += text.slice(room);
    isCut ||= tail.length > size;
    tail = tail.slice(-size);
  }
  return head + (isCut ? "\r\n" : "") + tail;
}
