"""The paper's network on other choices of nodes: choosers, distillation and a control."""
