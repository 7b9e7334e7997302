import { Button } from "../parts/button.js";
import { useKept } from "../tab-state.js";
import type { Comment } from "./draft.js";
import { useSeekable } from "./seek.js";

export function CommentBox({ comment, remove }: { comment: Comment; remove(): void }) {
  const [text, setText] = useKept(comment.key, "");
  return (
    <div className="note busy comment">
      <textarea
        aria-label={`Comment on ${comment.heading.split("\n", 1)}`}
        placeholder="What should change here?"
        rows={2}
        value={text}
        onChange={({ target }) => setText(target.value)}
        ref={useSeekable<HTMLTextAreaElement>(comment.key, "nearest")}
      />
      <Button onClick={remove}>Delete comment</Button>
    </div>
  );
}
