# The default embedding model, for the tests that run it.
export TEST_EMBEDDING_MODEL="$TOOLS/all-MiniLM-L6-v2"

for file in tokenizer.json tokenizer_config.json onnx/model_quantized.onnx; do
  [ -f "$TEST_EMBEDDING_MODEL/$file" ] && continue
  curl --fail --silent --show-error --location --retry 3 --create-dirs --output "$TEST_EMBEDDING_MODEL/$file.part" \
    "${HF_ENDPOINT:-https://huggingface.co}/Xenova/all-MiniLM-L6-v2/resolve/main/$file"
  mv "$TEST_EMBEDDING_MODEL/$file.part" "$TEST_EMBEDDING_MODEL/$file"
done
