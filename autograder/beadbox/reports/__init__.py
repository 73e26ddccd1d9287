"""Pages and exports, rendered from final results. Nothing here opens the gradebook or builds a lesson."""
