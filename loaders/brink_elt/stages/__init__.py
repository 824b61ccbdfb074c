"""The stages of the flow. They call storage, the warehouse and the reader, which know none of them."""
