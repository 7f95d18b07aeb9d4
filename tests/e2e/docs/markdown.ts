import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../support/world.ts";

export const PAGES = ["*.md", "docs/**/*.md"].flatMap((pattern) => [...new Bun.Glob(pattern).scanSync(ROOT)]).sort();

/** The code blocks, link targets and heading anchors of a Markdown text. */
export function readMarkdown(text) {
  const [blocks, links, anchors] = [[], [], []];
  let searched = 0;
  Bun.markdown.render(text, {
    code(code, { language = "" } = {}) {
      searched = Math.max(text.indexOf(code.split("\n")[0], text.indexOf(`\`\`\`${language}`, searched)), searched);
      blocks.push({ language, code, line: text.slice(0, searched).split("\n").length });
      return "";
    },
    link: (children, { href }) => (links.push(href) ? children : ""),
    image: (children, { src }) => (links.push(src) ? children : ""),
    heading(title) {
      const anchor = title.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, "");
      anchors.push(anchor.replaceAll(" ", "-"));
      return "";
    },
  });
  return { blocks, links, anchors };
}

export function readPage(page) {
  return readMarkdown(readFileSync(join(ROOT, page), "utf8"));
}

/** The file that a block's first line names, as in `// .hookcage/hooks.json`. */
export function fileNamedBy({ code }) {
  return /^\/\/ (\S+\.\w+)\n/.exec(code)?.[1];
}
